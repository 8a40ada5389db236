"""`parley prove`: each solution of a lab or an exercise passes, and no near miss does."""
