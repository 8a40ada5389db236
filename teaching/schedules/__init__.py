"""Setting a class's times and a learner's own, and watching an exam."""
