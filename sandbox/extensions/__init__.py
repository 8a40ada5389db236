"""One module per extension."""
