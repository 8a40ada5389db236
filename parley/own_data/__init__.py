"""Downloading and deleting all that the site holds about one person, which spans every app."""
