"""Long work that staff start on a page, and the page that shows how far it has come."""
