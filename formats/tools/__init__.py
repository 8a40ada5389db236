"""Courses that were written for other tools, and their way into Parley's Markdown."""
