title: Exercises
