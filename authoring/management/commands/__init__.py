"""One module for each `parley` command that reads or writes course files."""
