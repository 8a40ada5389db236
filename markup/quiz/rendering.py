"""Rendering a question. Each of its texts is rendered alone, so none can leak into another."""

import re
import unicodedata
from dataclasses import replace
from itertools import count

from markup.direction import direction_of_prose, mark_directions
from markup.document import BLANK, Question
from markup.finishing import Finisher
from markup.pieces import Piece, Quiz
from markup.quiz import QuestionError
from markup.quiz.blanks import BLANK_SYNTAX
from markup.quiz.reading import read_question
from markup.quiz.shuffling import keeps_order
from markup.render import BLANK_MARK

FIRST_MARK = 0xFDD0


def render_question(quiz: Quiz, section: str, finisher: Finisher) -> Question:
    """Raises QuestionError if the question cannot be asked."""
    reading = read_question(quiz.text, quiz.settings)
    question = reading.question
    for offset, message in reading.warnings:
        finisher.renderer.warn(quiz.line + offset, message)
    prompt = _prompt(question, quiz.line + reading.prompt_line, finisher)
    direction = direction_of_prose(prompt, finisher.direction)
    choices, stems = [], []
    seen: set[str] = set()
    for choice, offset in zip(question.choices, reading.choice_lines, strict=True):
        pieces = _item(choice.text, quiz, offset, finisher, seen)
        html = _html(pieces, direction, inline="\n" not in choice.text)
        feedback = _pieces(choice.feedback, quiz.line + offset + 1, finisher)
        choices.append(replace(choice, html=html, feedback_html=_html(feedback, direction)))
    seen.clear()
    for stem, offset in zip(question.stems, reading.stem_lines, strict=True):
        pieces = _item(stem.text, quiz, offset, finisher, seen)
        stems.append(replace(stem, html=_html(pieces, direction, inline="\n" not in stem.text)))
    explanation = _pieces(question.explanation, quiz.line + reading.explanation_line, finisher)
    return replace(
        question,
        choices=tuple(choices),
        stems=tuple(stems),
        prompt_html=BLANK_MARK.sub(BLANK, _html(prompt, direction)),
        explanation_html=_html(explanation, direction),
        direction=direction,
        section=section,
        keep_order=question.keep_order or keeps_order(question),
        line=quiz.line,
    )


def _item(text: str, quiz: Quiz, offset: int, finisher: Finisher, seen: set[str]) -> list[Piece]:
    """One item of a list. `seen` gathers how the items look."""
    pieces = _pieces(text, quiz.line + offset, finisher, inline="\n" not in text)
    look = _look(pieces)
    if not look:
        message = "This choice shows no text. Put anything like a <tag> in `backticks`."
        raise QuestionError(message, offset)
    if look in seen:
        raise QuestionError("This choice cannot be told from an earlier one.", offset)
    seen.add(look)
    return pieces


def _prompt(question: Question, line: int, finisher: Finisher) -> list[Piece]:
    """The answers are taken out before rendering, so they cannot reach the HTML."""
    numbers = count(FIRST_MARK)
    text = question.prompt
    if question.blanks:
        text = BLANK_SYNTAX.sub(lambda _: chr(next(numbers)), text)
    pieces = _pieces(text, line, finisher)
    if not _look(pieces):
        raise QuestionError("This question shows no text.")
    marks = [chr(FIRST_MARK + index) for index in range(len(question.blanks))]
    in_text = BLANK_MARK.findall("".join(piece.html for piece in pieces if not piece.tag))
    if not marks == in_text == BLANK_MARK.findall("".join(piece.html for piece in pieces)):
        raise QuestionError("A blank cannot stand in an address, a tag, a comment or a footnote.")
    return pieces


def _pieces(text: str, line: int, finisher: Finisher, inline: bool = False) -> list[Piece]:
    if not text:
        return []
    html = finisher.renderer.render(text, line, inline=inline, name=f"q{line}")
    found = list(finisher.pieces(html, ids=False))
    pieces = [piece for piece in found if isinstance(piece, Piece)]
    if len(pieces) < len(found):
        raise QuestionError("A question cannot hold a playground or another question.")
    return pieces


def _html(pieces: list[Piece], around: str, *, inline: bool = False) -> str:
    mark_directions(pieces, around, inline=inline)
    return "".join(piece.html for piece in pieces).strip()


def _look(pieces: list[Piece]) -> str:
    """What tells a text from another on the page. Letter case does, and spaces only in code."""
    seen, in_code = [], False
    for piece in pieces:
        in_code = piece.tag == "code" or (in_code and piece.tag != "/code")
        if piece.tag in ("img", "sub", "sup", "del", "s") or piece.html.startswith("<figure"):
            seen.append(piece.html)
        elif "<pre" in piece.html:  # two listings may differ only in their indentation
            seen.append(piece.text.strip("\n").replace(" ", "·").replace("\n", "¶"))
        elif in_code and "  " in piece.text:
            seen.append(piece.text.replace(" ", "·"))
        else:
            seen.append(piece.text)
    text = re.sub("[\u200b\u2060\ufeff\u00ad]", "", unicodedata.normalize("NFC", "".join(seen)))
    return " ".join(text.split())
