"""A workbook or separated text: a header, then a question to a row."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from string import ascii_uppercase as LETTERS
from typing import NamedTuple

from formats.banks.bank import Contents, Entry, Note
from formats.banks.spreadsheet_rows import Habits, Record, question_from
from formats.tables import SEPARATORS, Row, Table, read_table, split_rows
from markup.source import Unreadable, normalise

COLUMNS = {
    "question": r"(?:html of the )?(?:question|prompt)(?: text)?",
    "answer": r"(?:correct |right )?answers?|correct(?: option| choice)?|(?:answer )?key",
    "explanation": r"(?:html of the )?(?:explanation(?: to the answer)?|(?:general )?feedback)",
    "choices": r"(?:options|choices)(?: separated by)?",
    "type": r"(?:question )?type",
    "choice": r"(?:option|choice|answer)? ?([a-z]|\d\d?)",
    "feedback": r"feedback ?([a-z]|\d\d?)",
}
MAX_SHEETS = 5  # searched for questions; each costs a process
# What a spreadsheet may have made of 50% or 1/2.
CONVERTED_CELL = re.compile(r"0\.\d+|\d{4}-\d\d-\d\d.*|\d\d:\d\d:\d\d")


@dataclass
class Header:
    """Columns by name, such as "answer" or "choice B"."""

    width: int
    columns: dict[str, int] = field(default_factory=dict)
    html: set[str] = field(default_factory=set)
    unknown: bool = False


class Layout(NamedTuple):
    title: str
    header: Header
    rows: list[Row]


def recognise(text: str) -> bool:
    try:
        return _layout_of_text(text) is not None
    except Unreadable:
        return False


def recognise_workbook(name: str, data: bytes) -> bool:
    try:
        _find_questions(name, data)
    except Unreadable:
        return False
    return True


def read(name: str, data: bytes) -> Contents:
    table, (title, header, rows) = _find_questions(name, data)
    if stray := next((row for row in rows if row.stray_quote), None):
        raise Unreadable(stray.line, "Check the quotes in this row: they do not pair up.")
    records = {row.line: _record(row, header) for row in rows}
    habits = Habits.of(list(records.values()))
    entries = [Entry(line, partial(question_from, each, habits)) for line, each in records.items()]
    return Contents(title, entries, notes=_how_it_was_read(table, rows))


def _find_questions(name: str, data: bytes) -> tuple[Table, Layout]:
    table = read_table(name, data)
    layout = _layout(table.rows)
    if not layout and table.encoding:
        layout = _layout_of_text(normalise(data.decode(table.encoding, errors="replace")))
    others = [sheet for sheet in table.sheets if sheet != table.sheet][: MAX_SHEETS - 1]
    while others and not layout:
        table = read_table(name, data, sheet=others.pop(0))
        layout = _layout(table.rows)
    if not layout:
        raise Unreadable(1, "No header was found. Start with: question,a,b,c,d,answer,explanation")
    return table, layout


def _layout_of_text(text: str) -> Layout | None:
    """Choices may be set apart by | in their cell, so the commonest mark need not cut the rows."""
    for separator in SEPARATORS:
        rows = []
        with suppress(Unreadable):
            rows = split_rows(text, separator)
        if layout := _layout(rows):
            return layout
    return None


def _layout(rows: list[Row]) -> Layout | None:
    for index, row in enumerate(rows[:10]):
        if header := _header(row.cells, row.line):
            title = next((cell for above in rows[:index] for cell in above.cells if cell), "")
            body = [below for below in rows[index + 1 :] if below.cells != row.cells]
            return Layout(title, header, body)
    title = ""
    if rows and len(rows[0].cells) == 1:
        title, rows = rows[0].cells[0], rows[1:]
    width = len(rows[0].cells) if rows else 0
    keys = set(LETTERS[: width - 2]) if 4 <= width <= 28 else set()
    if rows and all(len(row.cells) == width and row.cells[-1].upper() in keys for row in rows):
        choices = {f"choice {LETTERS[n]}": n + 1 for n in range(width - 2)}
        return Layout(title, Header(width, {"question": 0, **choices, "answer": width - 1}), rows)
    return None


def _header(cells: list[str], line: int) -> Header | None:
    header, twice = Header(len(cells)), ""
    for index, cell in enumerate(cells[:200]):
        words = " ".join(re.findall(r"[^\W_]+", cell.lower()))
        for kind, pattern in COLUMNS.items():
            if match := re.fullmatch(pattern, words):
                name = " ".join([kind, *map(str.upper, match.groups())])
                if name in header.columns:
                    twice = cell
                header.columns[name] = index
                if words.startswith("html"):
                    header.html.add(name)
                break
        else:
            header.unknown |= bool(words)
    if not {"question", "answer"} <= header.columns.keys():
        return None
    if twice:
        raise Unreadable(line, f"The column “{twice}” repeats an earlier one. Remove one.")
    return header


def _record(row: Row, header: Header) -> Record:
    return Record(
        {name: normalise(row.cell(column)) for name, column in header.columns.items()},
        html=header.html,
        too_long=len(row.cells) > header.width,
        may_hide_choices=header.unknown and "choice A" not in header.columns,
    )


def _how_it_was_read(table: Table, rows: list[Row]) -> list[Note]:
    notes = []
    cells = [(row.line, cell) for row in rows for cell in row.cells]
    if table.encoding and not table.encoding.startswith("utf"):
        for line, cell in cells:
            if sample := re.search(r".{0,20}[^\x00-\x7f].{0,30}", cell):
                guess = f"The file's encoding was guessed, and this line reads “{sample[0]}”."
                notes.append(Note(line, f"{guess} If that is wrong, save it as “CSV UTF-8”."))
                break
    if others := [sheet for sheet in table.sheets if sheet != table.sheet]:
        names = "”, “".join(others[:10])
        notes.append(Note(1, f"Only the sheet “{table.sheet}” was read, and not “{names}”."))
    for line, cell in cells if table.sheet else []:
        if CONVERTED_CELL.fullmatch(cell):
            advice = "To keep a percentage, fraction or date as it shows, format its cell as text."
            notes.append(Note(line, f"A cell was read as “{cell[:40]}”. {advice}"))
            break
    return notes
