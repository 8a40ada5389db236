"""The syntax of questions: finding a <quiz> block, reading it, rendering it and writing one."""

from markup.quiz.errors import QuestionError
from markup.quiz.writing import write_question

__all__ = ["QuestionError", "write_question"]
