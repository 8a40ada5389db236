"""Courses and their lessons, who may open them and when, progress and search."""
