"""Reading a list of people, as pasted or as a spreadsheet saves it."""

import csv
import io
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from accounts.models import UserManager

MAX_PEOPLE = 5000
MAX_BYTES = 1_000_000

EMAIL_HEADINGS = ("email", "emailaddress", "mail")
NAME_HEADINGS: list[list[tuple[str, ...]]] = [
    [("name", "fullname", "displayname", "learner", "student", "studentname")],
    [
        ("firstname", "givenname", "forename", "first"),
        ("lastname", "surname", "familyname", "last"),
    ],
]


class Person(NamedTuple):
    email: str
    name: str = ""


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass
class Roster:
    people: list[Person] = field(default_factory=list)
    # Text above the first address that was taken for a title.
    skipped: list[str] = field(default_factory=list)


def read_roster(text: str) -> Roster:
    """Return each address once, or raise `ValidationError` naming the lines at fault."""
    rows = _rows(text.replace("\0", "").removeprefix("\ufeff"))
    start = next((n for n, row in enumerate(rows) if "@" in "".join(row.cells)), None)
    if start is None:
        raise ValidationError("There is no email address here. Give one person on each line.")
    header = next((row for row in reversed(rows[:start]) if _email_column(row) is not None), None)
    titles = [row for row in rows[:start] if not header or row.line < header.line]

    people: dict[str, Person] = {}
    problems = []
    for row in rows[len(titles) + bool(header) :]:
        try:
            for person in [_by_header(row, header)] if header else _by_content(row):
                people.setdefault(person.email, person)
        except ValidationError as error:
            problems.append(f"Line {row.line}: {error.messages[0]}")
        if len(people) > MAX_PEOPLE:
            raise ValidationError(f"A roster holds at most {MAX_PEOPLE:,} people. Split it up.")
        if len(problems) == 10:
            break
    if problems:
        raise ValidationError(problems)
    skipped = [] if header else [" ".join(filter(None, row.cells)) for row in titles]
    return Roster(list(people.values()), skipped)


def _rows(text: str) -> list[Row]:
    lines = re.sub(r'"[^"]*"', "", text).splitlines()
    separator = max("\t;|,", key=lambda mark: sum(mark in line for line in lines))
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        rows = [Row(reader.line_num, [" ".join(c.split()) for c in cells]) for cells in reader]
    except csv.Error:
        raise ValidationError(
            f"Line {reader.line_num} is too long, or has an open quote."
        ) from None
    return [row for row in rows if any(row.cells)]


def _headings(header: Row) -> list[str]:
    return [re.sub(r"[\W_]", "", cell.casefold()) for cell in header.cells]


def _email_column(header: Row) -> int | None:
    headings = _headings(header)
    exact = [n for n, heading in enumerate(headings) if heading in EMAIL_HEADINGS]
    loose = [n for n, heading in enumerate(headings) if "email" in heading and len(headings) > 1]
    return next(iter(exact + loose), None)


def _by_header(row: Row, header: Row) -> Person:
    cells = dict(zip(_headings(header), row.cells, strict=False))
    names = (
        [next((cells[heading] for heading in part if cells.get(heading)), "") for part in parts]
        for parts in reversed(NAME_HEADINGS)
    )
    # A first and a last name win over a lone "Name", which may be either.
    name = max(names, key=lambda parts: sum(map(bool, parts)))
    address = dict(enumerate(row.cells)).get(_email_column(header) or 0, "")
    return _person(address, " ".join(name))


def _by_content(row: Row) -> list[Person]:
    addresses = [cell for cell in row.cells if "@" in cell]
    rest = [cell for cell in row.cells if cell and "@" not in cell and not cell.isdigit()]
    if not addresses:
        raise ValidationError("there is no email address.")
    if len(addresses) > 1 and rest:
        raise ValidationError("there are several addresses. Add a first line such as name,email.")
    return [_person(address, " ".join(rest)) for address in addresses]


def _person(cell: str, name: str) -> Person:
    """`cell` is an address, perhaps after a name and in angle brackets."""
    before, _, address = cell.removesuffix(">").replace("<", " ").strip().rpartition(" ")
    email = UserManager.normalize_email(address).removeprefix("mailto:")
    if not email:
        raise ValidationError("there is no email address.")
    try:
        validate_email(email)
    except ValidationError:
        raise ValidationError(f"“{cell[:80]}” is not an email address.") from None
    if "@" in before:
        raise ValidationError("there are several addresses. Give each its own line.")
    name = " ".join(f"{name} {before}".split())
    if len(email) > 254 or len(name) > 150:
        raise ValidationError("a name has at most 150 characters, and an address 254.")
    return Person(email, name)
