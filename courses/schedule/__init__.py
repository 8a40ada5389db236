"""When modules and quizzes open and close: as stored, for each quiz, and for one reader."""
