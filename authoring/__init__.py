"""Writing courses: the editor, publishing, import, export and lint."""
