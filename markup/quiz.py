"""The text between <quiz> and </quiz>: reading it as a question, and writing it from one."""

import re
from dataclasses import replace
from textwrap import dedent

from markup.document import Choice, Question
from markup.limits import MAX_BLANKS, MAX_CHOICES
from markup.quiztags import mark_code

CHOICE = re.compile(r"[-*] \[(.?)\](?:[ \t]+(.*))?")
NEAR_CHOICE = re.compile(r"\s*+(?:(?:[-*+–•]|\d+[.)])\s*+\[\s*+[xX]?\s*+\]|\[[xX]\])(?![(\[:])")
BLANK_SYNTAX = re.compile(r"\[\[([^\[\]\n]*+)\]\]")


class QuestionError(Exception):
    """`offset` counts lines from the <quiz> tag."""

    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.offset = offset


def read_question(text: str) -> tuple[Question, list[int]]:
    """The question without its HTML, and the line offset of its prompt, choices and explanation."""
    first, _, rest = text.partition("\n")
    lines = list(mark_code([first.strip(), *dedent(rest.rstrip()).split("\n")]))
    boxes = [n for n, (line, code) in enumerate(lines) if not code and CHOICE.fullmatch(line)]
    for number, (line, code) in enumerate(lines):
        if not code and NEAR_CHOICE.match(line) and not CHOICE.fullmatch(line):
            message = 'Write a choice as "- [ ] text" or "- [x] text", not indented.'
            raise QuestionError(message, number)
    if len(boxes) > MAX_CHOICES:
        raise QuestionError(f"A question can have at most {MAX_CHOICES} choices.")
    plain = [line for line, _ in lines]
    if boxes:
        choices, end = _read_choices(plain, boxes)
        question = Question(_join(plain[: boxes[0]]), choices, explanation=_join(plain[end:]))
    else:
        rules = (n for n, (line, code) in enumerate(lines) if not code and line.strip() == "---")
        end = next(rules, len(lines)) + 1
        prompt = _join(plain[: end - 1])
        question = Question(prompt, blanks=_read_blanks(prompt), explanation=_join(plain[end:]))
    if not question.prompt:
        raise QuestionError("This question has no text. Write it above the choices.")
    return question, [_first_text(plain, 0), *boxes, _first_text(plain, end)]


def _read_choices(lines: list[str], boxes: list[int]) -> tuple[tuple[Choice, ...], int]:
    choices = []
    for box, following in zip(boxes, [*boxes[1:], None], strict=True):
        mark, text = lines[box][3:].split("]", 1)
        if mark not in ("x", "X", " ", ""):
            raise QuestionError(f"[{mark}] is no box. Use [x] for right and [ ] for wrong.", box)
        if not text.strip():
            raise QuestionError("This choice has no text.", box)
        end = box + 1
        while end < len(lines) and lines[end].lstrip().startswith(">"):
            end += 1
        feedback = [line.lstrip()[1:].removeprefix(" ") for line in lines[box + 1 : end]]
        choices.append(Choice(text.strip(), mark in ("x", "X"), _join(feedback)))
        if following and (stray := _first_text(lines, end)) < following:
            message = "A choice is one line. Put its feedback directly under it, after a >."
            raise QuestionError(message, stray)
    if not any(choice.right for choice in choices):
        raise QuestionError("No choice is marked right. Mark one with [x].")
    return tuple(choices), end


def _read_blanks(prompt: str) -> tuple[str, ...]:
    blanks = tuple(answer.strip() for answer in BLANK_SYNTAX.findall(prompt))
    if not blanks:
        raise QuestionError('This question has no choices ("- [x] text") and no [[blank]].')
    if not all(blanks):
        raise QuestionError("A blank is empty. Write its answer inside: [[answer]].")
    if len(blanks) > MAX_BLANKS:
        raise QuestionError(f"A question can have at most {MAX_BLANKS} blanks.")
    return blanks


def _first_text(lines: list[str], start: int) -> int:
    return next((n for n in range(start, len(lines)) if lines[n].strip()), start)


def _join(lines: list[str]) -> str:
    return "\n".join(lines[_first_text(lines, 0) :]).rstrip()


def write_question(question: Question) -> str:
    """A <quiz> block that reads back as this question, ending in a newline.

    The fields are Markdown. A QuestionError says why they cannot be written.
    """
    lines = [question.prompt]
    if question.choices and "\n" in question.prompt:
        lines.append("")
    for choice in question.choices:
        lines.append(f"- [{'x' if choice.right else ' '}] {choice.text}")
        if choice.feedback:
            lines += [f"> {line}" if line else ">" for line in choice.feedback.split("\n")]
    if question.explanation:
        lines += ["", *([] if question.choices else ["---"]), question.explanation]
    text = "\n".join(["", *lines, ""])
    choices = tuple(replace(choice, html="", feedback_html="") for choice in question.choices)
    meant = Question(question.prompt, choices, question.blanks, question.explanation)
    if read_question(text)[0] != meant:
        raise QuestionError("Its text would be read as part of the <quiz> syntax.")
    return f"<quiz>{text}</quiz>\n"
