"""Who is in a class or on the staff, and the links that let them in."""
