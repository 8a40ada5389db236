"""Merging a course's files with the site, against the state that the files started from.

`baselines` and `site` read the database, and `storing` writes it. The rest works on plain values.
"""
