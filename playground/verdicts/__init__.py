"""What recorded exchanges meant: a verdict on each, and the mistake behind a failure."""
