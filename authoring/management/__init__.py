"""What authors run from the command line."""
