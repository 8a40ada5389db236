"""A list of people: finding its columns, reading it, and bringing a class up to it."""
