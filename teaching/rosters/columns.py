"""Which column of a roster holds what. These are suggestions, for the instructor to confirm."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.utils.text import slugify

from formats.tables import Row

# Headings as `_plain` writes them, the likeliest first.
EMAIL = "email|^mail|courriel|correo"
FULL_NAME = "(student|learner|pupil|participant|display|preferred)?(full)?name|student|learner|nom"
FIRST_NAME = "(student)?(firstname|givenname|forename)|first|vorname|prenom|nombre"
LAST_NAME = "(student)?(lastname|surname|familyname)|last|nachname|apellidos?"
STUDENT_IDS = ["student(id|number|no)|sisuserid|idnumber|matri[ck]\\w*|orgdefinedid", "id"]
SOMEONE_ELSE = "advis|parent|guardian|teacher|tutor|instructor|manager|supervisor|emergency"

SAMPLE = 50  # rows that are enough to tell what a column holds


class Columns(NamedTuple):
    """Where each part of a person is, counted from 0."""

    email: int | None = None
    name: int | None = None
    last_name: int | None = None
    student_id: int | None = None


@dataclass
class Layout:
    above: list[Row]
    header: Row | None
    body: list[Row]

    @property
    def width(self) -> int:
        return max((len(row.cells) for row in self.body), default=0)

    def heading(self, column: int) -> str:
        return self.header.cell(column) if self.header else ""

    def sample(self, column: int) -> list[str]:
        """Some of what a column holds in the rows that have an address."""
        return [row.cell(column) for row in self._people if row.cell(column)]

    @cached_property
    def _people(self) -> list[Row]:
        return [row for row in self.body if _address_columns(row)][:SAMPLE]

    @cached_property
    def address_columns(self) -> list[int]:
        return sorted({column for row in self.body for column in _address_columns(row)})


def find_layout(rows: list[Row]) -> Layout:
    best, most, below_an_address = 0, 0, False
    for index, row in enumerate(rows[:SAMPLE]):
        if _address_columns(row):
            below_an_address = True
            continue
        known = sum(map(_is_heading, row.cells))
        # A title may hold an address, but so may the person above one who is called "Student".
        if known > most and (known > 1 or not below_an_address):
            best, most = index, known
    if most:
        return Layout(rows[:best], rows[best], rows[best + 1 :])
    return Layout([], None, rows if _is_tabular(rows) else _tabulate(rows))


def suggest_columns(layout: Layout) -> Columns:
    def likelihood(column: int) -> tuple[bool, bool, int]:
        heading = _plain(layout.heading(column))
        different = {row.cell(column) for row in layout.body if "@" in row.cell(column)}
        return not re.search(SOMEONE_ELSE, heading), bool(re.search(EMAIL, heading)), len(different)

    email = max(layout.address_columns, key=likelihood, default=None)
    if layout.header:
        return _by_headings(layout.header)._replace(email=email)
    return _by_content(layout)._replace(email=email)


def _by_headings(header: Row) -> Columns:
    headings = [_plain(cell) for cell in header.cells]

    def find(*patterns: str) -> int | None:
        for pattern in patterns:
            for column, heading in enumerate(headings):
                if re.fullmatch(pattern, heading):
                    return column
        return None

    # Beside a surname, "Name" is the first name. Beside a first name, it is the surname.
    name = find(FIRST_NAME, FULL_NAME)
    last_name = find(LAST_NAME, FULL_NAME)
    return Columns(None, name, None if last_name == name else last_name, find(*STUDENT_IDS))


def _by_content(layout: Layout) -> Columns:
    words, ids = [], []
    for column in range(layout.width):
        cells = layout.sample(column)
        numbered = [cell for cell in cells if re.search(r"\d", cell)]
        counts_rows = cells == [str(number) for number in range(1, len(cells) + 1)]
        if counts_rows or any("@" in cell for cell in cells):
            continue
        if all(" " not in cell for cell in cells) and numbered == cells:
            ids.append(column)
        else:
            words.append(column)
    name, last_name = [*words, None, None][:2]
    return Columns(None, name, last_name, next(iter(ids), None))


def _plain(heading: str) -> str:
    return re.sub("[-_]", "", slugify(heading[:100]))


def _is_heading(cell: str) -> bool:
    whole = "|".join([FULL_NAME, FIRST_NAME, LAST_NAME, *STUDENT_IDS, f"\\w*({EMAIL})(ad\\w+)?"])
    return bool(re.fullmatch(whole, _plain(cell)))


def _address_columns(row: Row) -> tuple[int, ...]:
    return tuple(column for column, cell in enumerate(row.cells) if "@" in cell)


def _is_tabular(rows: list[Row]) -> bool:
    """Whether the addresses stand under each other, and something else beside them."""
    people = [row for row in rows if _address_columns(row)]
    shapes = {_address_columns(row) for row in people}
    return len(shapes) == 1 and any(len(row.cells) > len(_address_columns(row)) for row in people)


def _tabulate(rows: list[Row]) -> list[Row]:
    """Give a list that was typed, or copied from a mail, the columns name, address and number."""
    table = []
    for row in rows:
        addresses = [cell for cell in row.cells if "@" in cell]
        numbers = [cell for cell in row.cells if cell.isdecimal()]
        words = [cell for cell in row.cells if cell and "@" not in cell and not cell.isdecimal()]
        if addresses and not words and not numbers:
            table += [row._replace(cells=["", address]) for address in addresses]
        else:
            cells = [" ".join(words), " ".join(addresses), " ".join(numbers)]
            table.append(row._replace(cells=cells))
    return table
