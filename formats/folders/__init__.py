"""Course files: what a folder, a zip or a single file says a course is."""
