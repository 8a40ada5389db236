"""What an author can do to a course in the browser."""
