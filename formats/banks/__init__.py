"""Question banks from other tools. Each format has a reader, and all of them yield questions."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import PurePath

from formats.banks import aiken, gift, mkdocs_quiz, moodle_xml, quizjson, spreadsheet
from formats.banks.bank import MAX_TITLE, Bank, Contents, Note, Skipped, checked_markdown
from formats.tables import WORKBOOKS
from markup.quiz import QuestionError
from markup.source import Unreadable, decode, normalise

MAX_BANK_BYTES = 5_000_000
MAX_QUESTIONS = 5_000
MAX_MARKDOWN = 3 * MAX_BANK_BYTES  # an image is written out wherever it is shown

TABLES = (".csv", ".tsv", *WORKBOOKS)
READERS: dict[str, Callable[[str], Contents]] = {
    ".json": quizjson.read,
    ".gift": gift.read,
    ".aiken": aiken.read,
    ".xml": moodle_xml.read,
    ".md": mkdocs_quiz.read,
}


def is_bank(name: str, data: bytes) -> bool:
    """Whether a file is meant as a bank, readable or not. Markdown is a lesson, not a bank."""
    text = _marks(data[:100_000])
    match _format(name, text):
        case ".gift" | ".aiken":
            return True
        case ".json":
            return PurePath(name).name.lower() == "quiz.json" or quizjson.recognise(text)
        case ".xml":
            return "<quiz" in text
        case ".csv" | ".tsv":
            return spreadsheet.recognise(text)
        case suffix:
            return suffix in WORKBOOKS and spreadsheet.recognise_workbook(name, data)


def read_bank(name: str, data: bytes) -> Bank:
    """The questions of a file, each of which makes a valid <quiz> block, and what to check.

    Raises Unreadable if the file as a whole cannot be read.
    """
    title, entries, minutes, notes = _read_contents(name, data)
    if not entries:
        raise Unreadable(1, "There are no questions in this file.")
    if len(entries) > MAX_QUESTIONS:
        raise Unreadable(1, f"A question bank can hold at most {MAX_QUESTIONS:,} questions.")
    bank = Bank(" ".join(normalise(title).split())[:MAX_TITLE], minutes, notes=list(notes))
    differing: dict[str, list[int]] = defaultdict(list)
    size = 0
    for number, (line, build, differences) in enumerate(entries, start=1):
        try:
            question = build()
            size += len(checked_markdown(question))
        except QuestionError as error:
            bank.skipped.append(Skipped(number, line, str(error)))
            continue
        if size > MAX_MARKDOWN:
            raise Unreadable(line, "With its images, this bank is too large. Split it.")
        bank.questions.append(question)
        for difference in dict.fromkeys(differences):
            differing[difference].append(number)
    for difference, numbers in differing.items():
        first_line = entries[numbers[0] - 1].line
        bank.notes.append(Note(first_line, f"{_name_questions(numbers)}: {difference}"))
    return bank


def _read_contents(name: str, data: bytes) -> Contents:
    if len(data) > MAX_BANK_BYTES:
        raise Unreadable(1, f"A bank can be at most {MAX_BANK_BYTES // 10**6} MB. Split it.")
    suffix = _format(name, _marks(data))
    if suffix in TABLES:
        return spreadsheet.read(name, data)
    if suffix not in READERS:
        formats = "spreadsheets, CSV, quiz.json, GIFT, Aiken, Moodle XML and mkdocs-quiz pages"
        raise Unreadable(1, f"This is not a question bank that Parley knows. It reads {formats}.")
    return READERS[suffix](decode(data))


def _marks(data: bytes) -> str:
    """Enough of a text to tell its format. Without its zero bytes, UTF-16 shows the same marks."""
    return normalise(data.replace(b"\0", b"").decode(errors="ignore"))


def _format(name: str, text: str) -> str:
    """The file's suffix. Plain text may be one of several formats, told apart by their marks."""
    suffix = PurePath(name).suffix.lower()
    if suffix not in (".txt", ""):
        return suffix
    if aiken.recognise(text):
        return ".aiken"
    if gift.recognise(text):
        return ".gift"
    return ".csv" if spreadsheet.recognise(text) else suffix


def _name_questions(numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers[:20]))
    more = f" and {len(numbers) - 20:,} more" if len(numbers) > 20 else ""
    return f"Questions {listed}{more}" if len(numbers) > 1 else f"Question {listed}"
