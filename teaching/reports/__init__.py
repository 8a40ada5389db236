"""The figures and files that instructors read. Each starts from a `Cohort`."""
