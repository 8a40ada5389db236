"""What instructors do: run classes, read reports, and change marks."""
