"""The people in a roster's rows. Every row is either a person, or left out for a reason."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from accounts.models import UserManager
from formats.tables import Row
from teaching.rosters.columns import Columns, Layout

MAX_PEOPLE = 5000


class Person(NamedTuple):
    email: str
    name: str = ""
    student_id: str = ""
    line: int = 0
    doubt: str = ""  # what the instructor should check


class LeftOut(NamedTuple):
    line: int
    text: str
    reason: str


@dataclass
class Roster:
    people: list[Person] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    def leave_out(self, row: Row, reason: str) -> None:
        text = _one_line(", ".join(filter(None, row.cells)))
        self.left_out.append(LeftOut(row.line, text, reason))


def read_roster(layout: Layout, columns: Columns) -> Roster:
    roster = Roster()
    for row in layout.above:
        roster.leave_out(row, "It is above the headings.")
    by_address: dict[str, Person] = {}
    by_id: dict[str, Person] = {}
    for row in layout.body:
        try:
            person = _read_person(row, columns)
        except ValidationError as error:
            roster.leave_out(row, error.messages[0])
            continue
        if earlier := by_address.get(person.email):
            roster.leave_out(row, _why_not_again(person, earlier))
            continue
        if person.student_id and by_id.setdefault(person.student_id, person) != person:
            person = person._replace(doubt=f"Line {by_id[person.student_id].line} has this id too.")
        by_address[person.email] = person
        roster.people.append(person)
    return roster


def _why_not_again(person: Person, earlier: Person) -> str:
    if person.name in ("", earlier.name) and person.student_id in ("", earlier.student_id):
        return f"It repeats line {earlier.line}."
    return f"Line {earlier.line} has the same address. Each learner needs one of their own."


def _read_person(row: Row, columns: Columns) -> Person:
    cells = ["" if column is None else row.cell(column) for column in columns]
    if any(map(_hides_a_row, cells)):
        raise ValidationError("A quote joins several lines into this one. Remove the quotes.")
    doubt = ""
    if row.stray_quote:
        cells = [cell.replace('"', "") for cell in cells]
        doubt = "Quotes in this line were dropped."
    elif any(map(_hides_a_row, row.cells)):
        doubt = "A quoted cell joins the next lines to this one. Is someone missing?"

    address, first_name, last_name, student_id = map(_one_line, cells)
    name_with_address, email = _read_address(address)
    name = _full_name(first_name, last_name) or name_with_address
    if len(name) > 150 or len(student_id) > 64:
        raise ValidationError("A name has at most 150 characters, and a student id 64.")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", student_id, re.I):
        doubt = "A spreadsheet has rounded this id. Format its column as text."
    return Person(email, name, student_id, row.line, doubt)


def _read_address(cell: str) -> tuple[str, str]:
    """Return the name before the address, as in "Ada <ada@example.org>", and the address."""
    if cell.count("@") > 1:
        raise ValidationError("It has several addresses. Give each a line, or add headings.")
    name, _, address = cell.rstrip(">,;").replace("<", " ").strip().rpartition(" ")
    # Copying from a web page brings invisible characters along.
    visible = "".join(filter(str.isprintable, address))
    email = UserManager.normalize_email(visible).removeprefix("mailto:")
    if not email:
        raise ValidationError("It has no email address.")
    try:
        validate_email(email)
    except ValidationError:
        raise ValidationError(f"“{cell[:80]}” is not an email address.") from None
    if len(email) > 254:
        raise ValidationError("An address has at most 254 characters.")
    return name.strip(" ,;"), email


def _full_name(first: str, last: str) -> str:
    """Either column may already hold the whole name."""
    if first.endswith(f" {last}"):
        return first
    if last.startswith(f"{first} "):
        return last
    return f"{first} {last}".strip()


def _hides_a_row(cell: str) -> bool:
    return "\n" in cell and "@" in cell


def _one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()
