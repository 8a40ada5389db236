"""A run as the learner sees it."""
