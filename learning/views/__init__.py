"""One module for each kind of page that a learner opens."""
