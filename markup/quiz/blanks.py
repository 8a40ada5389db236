"""What stands inside a question's [[blanks]]."""

import re

from markup.document import Accepted, Blank, Question
from markup.limits import MAX_BLANKS, MAX_CHOICES
from markup.quiz import QuestionError
from markup.quiz.numbers import read_range

BLANK_SYNTAX = re.compile(r"\[\[([^\[\]\n]*+)\]\]")
WEIGHTED = re.compile(r"([0-9]{1,2}(?:\.[0-9]{1,7})?)%: +(.+)")


def read_blanks(question: Question) -> tuple[Blank, ...]:
    """Read the blanks in a question's prompt, by its settings."""
    insides = BLANK_SYNTAX.findall(question.prompt)
    if not insides:
        raise QuestionError('This question has no choices ("- [x] text") and no [[blank]].')
    if len(insides) > MAX_BLANKS:
        raise QuestionError(f"A question can have at most {MAX_BLANKS} blanks.")
    return tuple(_read_blank(inside, question) for inside in insides)


def _read_blank(inside: str, question: Question) -> Blank:
    texts = inside.split(question.separator) if question.separator else [inside]
    if len(texts) > MAX_CHOICES:
        raise QuestionError(f"A blank can accept at most {MAX_CHOICES} answers.")
    blank = tuple(_read_answer(text.strip(), question) for text in texts)
    if all(accepted.credit < 100 for accepted in blank):
        raise QuestionError("A blank needs an answer without a percentage, which earns all of it.")
    return blank


def _read_answer(text: str, question: Question) -> Accepted:
    if not text:
        raise QuestionError("A blank is empty. Write its answer inside: [[answer]].")
    accepted = Accepted(text)
    if question.separator and (weighted := WEIGHTED.fullmatch(text)):
        if not question.partial:
            raise QuestionError(f"“{text[:40]}” earns part of the mark. Add `partial` to <quiz>.")
        accepted = Accepted(weighted[2], float(weighted[1]))
    if question.kind == "number" and read_range(accepted.text) is None:
        forms = "2.5, 9.81 ± 0.05, 9.81 ± 1% or 1 to 5"
        raise QuestionError(f"“{accepted.text[:40]}” is no number. Write it like {forms}.")
    return accepted


def write_blank(blank: Blank, separator: str) -> str:
    inside = f" {separator.strip()} ".join(map(write_answer, blank))
    return f"[[{inside}]]"


def write_answer(accepted: Accepted) -> str:
    return accepted.text if accepted.credit == 100 else f"{accepted.credit:.10g}%: {accepted.text}"
