"""Marking attempts again: what staff decide, what that would change, and storing it."""
