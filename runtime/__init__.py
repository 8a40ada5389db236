"""Fetches Python for the browser while Parley is being installed. Not part of the wheel."""
