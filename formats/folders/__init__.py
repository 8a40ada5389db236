"""Reading a folder, a zip or a single file as a course, and writing a course as a folder."""
