"""A mkdocs-quiz page. It is a lesson already, so reading it as a bank only drops its prose."""

from dataclasses import replace
from functools import partial

from formats.banks.bank import Contents, Entry
from markup.document import Problem, Question
from markup.lessons import parse_lesson
from markup.quiz import QuestionError
from markup.source import Unreadable


def read(text: str) -> Contents:
    document = parse_lesson(text)
    if document.errors and not document.questions:
        raise Unreadable(document.errors[0].line, document.errors[0].message)
    found: list[Question | Problem] = [*document.questions, *document.errors]
    found.sort(key=lambda item: item.line)
    entries = [Entry(item.line, partial(_question, item)) for item in found]
    return Contents(document.title, entries)


def _question(item: Question | Problem) -> Question:
    if isinstance(item, Problem):
        raise QuestionError(item.message)
    return replace(item, section="")
