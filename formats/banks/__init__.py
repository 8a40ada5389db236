"""Question banks from other tools. Each format has a reader, and all of them yield questions."""

import re
from collections.abc import Callable
from pathlib import PurePath

from formats.banks import aiken, gift, mkdocs, moodle, quizjson, spreadsheet
from formats.banks.bank import Bank, Contents, Skipped
from markup.document import Question
from markup.lessons import parse_lesson
from markup.limits import Refusal
from markup.quiz import QuestionError, write_question
from markup.source import decode, normalise

MAX_BANK_BYTES = 5_000_000
MAX_QUESTIONS = 5_000

READERS: dict[str, Callable[[str], Contents]] = {
    ".json": quizjson.read,
    ".gift": gift.read,
    ".aiken": aiken.read,
    ".xml": moodle.read,
    ".csv": spreadsheet.read,
    ".tsv": spreadsheet.read,
    ".md": mkdocs.read,
}


def is_bank(name: str, data: bytes) -> bool:
    """Whether a file is meant as a bank, readable or not. Markdown is a lesson, not a bank."""
    text = normalise(data[:100_000].decode(errors="replace"))
    match _format(name, text):
        case ".gift" | ".aiken":
            return True
        case ".json":
            return PurePath(name).name.lower() == "quiz.json" or quizjson.recognise(text)
        case ".xml":
            return "<quiz" in text
        case ".csv" | ".tsv":
            return spreadsheet.recognise(text)
    return False


def read_bank(name: str, data: bytes) -> Bank:
    """The questions of a file, each of which makes a valid <quiz> block, and what was skipped.

    Raises a Refusal if the file as a whole cannot be read.
    """
    if len(data) > MAX_BANK_BYTES:
        raise Refusal(1, f"A question bank can be at most {MAX_BANK_BYTES // 10**6} MB. Split it.")
    text = decode(data)
    reader = READERS.get(_format(name, text))
    if reader is None:
        formats = "quiz.json, GIFT, Aiken, Moodle XML, CSV and mkdocs-quiz pages"
        raise Refusal(1, f"This is not a question bank that Parley knows. It reads {formats}.")
    title, entries, minutes = reader(text)
    if not entries:
        raise Refusal(1, "There are no questions in this file.")
    if len(entries) > MAX_QUESTIONS:
        raise Refusal(1, f"A question bank can hold at most {MAX_QUESTIONS:,} questions.")
    bank = Bank(" ".join(normalise(title).split()), minutes)
    for number, (line, build) in enumerate(entries, start=1):
        try:
            bank.questions.append(_checked(build()))
        except QuestionError as error:
            bank.skipped.append(Skipped(number, line, str(error)))
    return bank


def _format(name: str, text: str) -> str:
    """The file's suffix. Plain text may be one of several formats, told apart by their marks."""
    suffix = PurePath(name).suffix.lower()
    if suffix not in (".txt", ""):
        return suffix
    if aiken.recognise(text):
        return ".aiken"
    if re.search(r"\{\s*+(?:[=~#]|(?:T|F|TRUE|FALSE)\s*+[#}])", text, re.I):
        return ".gift"
    return ".csv" if spreadsheet.recognise(text) else suffix


def _checked(question: Question) -> Question:
    """Read the question back as a lesson would, so that only what works there comes in."""
    document = parse_lesson(write_question(question))
    if document.errors:
        raise QuestionError(document.errors[0].message)
    if len(document.parts) != 1:
        raise QuestionError("Its text would be read as part of the <quiz> syntax.")
    return question
