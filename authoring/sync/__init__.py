"""Comparing three ways: the files, the site, and the files as they were last time."""
