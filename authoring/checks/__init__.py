"""Checks of what a lesson says, for lint."""
