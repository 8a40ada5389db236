"""Reading a roster, with the columns that Parley suggests."""

from pathlib import Path

import pytest
from django.core.validators import validate_email
from hypothesis import given
from hypothesis import strategies as st

from formats.tables import read_table
from teaching.rosters.columns import find_layout, suggest_columns
from teaching.rosters.people import read_roster

CASES = Path(__file__).with_name("rosters")
PEOPLE = [("ada@example.org", "Ada Example"), ("zoe@example.org", "Zoë Sample")]


def read(data):
    layout = find_layout(read_table("list.csv", data).rows)
    return read_roster(layout, suggest_columns(layout))


@pytest.mark.parametrize(
    "text",
    [
        "Ada Example,ada@example.org\nZoë Sample,zoe@example.org",
        "\ufeffada@example.org;Ada Example\r\n;\r\n ZOE@Example.org\u200b ; Zoë  Sample \r\n",
        "Ada Example <ada@example.org>, Zoë Sample <zoe@example.org>",
        '"Ada Example" <ada@example.org>\n' * 30 + '"Zoë Sample" <zoe@example.org>',
        "Ada Example ada@example.org\rZoë Sample zoe@example.org\rada@example.org",
        "Ada Example, ada@example.org\nzoe@example.org, Zoë, Sample",
        "Ada Example; ada@example.org\nZoë Sample, zoe@example.org",
        "name,email\nAda\tExample,ada@example.org\nZoë Sample,zoe@example.org",
        "1\tAda\tExample\tada@example.org\n2\tZoë\tSample\tzoe@example.org",
        "Spring term\n\nSurname|E-Mail|First name|Room\nExample|ada@example.org|Ada|B\n"
        "Sample|zoe@example.org|Zoë|C",
        "Parent email,Name,Email\np@example.org,Ada Example,ada@example.org\n"
        'q@example.org,"Zoë\nSample",zoe@example.org',
        "Teacher,prof@example.org\nName,Vorname,E-Mail-Adresse\nExample,Ada,ada@example.org\n"
        "Sample,Zoë,zoe@example.org",
        "Name,Last name,Mail\nAda Example,Example,ada@example.org\nZoë,Sample,zoe@example.org",
        "Preferred name,Your email here\nAda Example,ada@example.org\nZoë Sample,zoe@example.org",
    ],
    ids=lambda text: text[:20],
)
def test_a_roster_reads_the_same_however_it_was_typed_or_saved(text):
    assert [person[:2] for person in read(text.encode()).people] == PEOPLE


@pytest.mark.parametrize(
    ("name", "people", "left_out"),
    [
        ("canvas-gradebook", ["ada|Example, Ada|s1", "bo|Sample, Bo|s2"], [2, 3, 6]),
        ("name-and-surname", ["ada|Ada Example|00417"], []),
        ("shared-address", ["family|Ada Twin|"], [3]),
        ("stray-quote", ["ada|Ada Example|", "bo|Bo Sample|", "cy|Cy Third|"], []),
        ("two-email-columns", ["ada|Ada|", "bo|Bo|", "cy|Cy|"], []),
        ("windows-1252", ["jose|José Müller|"], []),
    ],
)
def test_files_as_schools_have_them(name, people, left_out):
    roster = read((CASES / f"{name}.csv").read_bytes())

    assert ["|".join(p[:3]).replace("@example.org", "") for p in roster.people] == people
    assert [row.line for row in roster.left_out] == left_out


@pytest.mark.parametrize(
    ("text", "line", "reason"),
    [
        ("ada@example.org\n\nzoe@example", 3, "“zoe@example” is not an email address."),
        ("name,email\nAda,\nZoë,zoe@example.org", 2, "no email address"),
        ("Ada, ada.example.org\nzoe@example.org", 1, "no email address"),
        ("Spring\nemail\nzoe@example.org", 1, "above the headings"),
        ("ada@example.org zoe@example.org", 1, "several addresses"),
        ("Ada,ada@example.org\nAda,ADA@example.org", 2, "repeats line 1"),
        ("Ada,ada@example.org\nBo,ada@example.org", 2, "Line 1 has the same address"),
        ('name,email\n"Ada,ada@example.org\nBo",bo@example.org', 2, "A quote joins"),
        (f"{'A' * 151},ada@example.org", 1, "at most 150"),
    ],
    ids=range(9),
)
def test_a_row_that_is_left_out_has_its_line_and_reason(text, line, reason):
    [row] = read(text.encode()).left_out
    assert row.line == line
    assert reason in row.reason


@pytest.mark.parametrize(
    ("rows", "doubt"),
    [
        ("a@example.org,7\nb@example.org,7", "Line 2 has this id too"),
        ("a@example.org,2.02604E+11", "has rounded this id"),
        ('a@example.org,7,"note\nb@example.org,8,note"', "Is someone missing?"),
    ],
)
def test_a_doubtful_row_is_marked(rows, doubt):
    assert doubt in read(f"email,id\n{rows}".encode()).people[-1].doubt


PIECES = [*',;\t"\n\r<> @7é', "a@example.org", "b@example.org", "email", "name"]


@given(st.lists(st.sampled_from(PIECES)))
def test_every_row_is_a_valid_person_or_the_header_or_left_out(pieces):
    rows = read_table("list.csv", "".join(pieces).encode()).rows
    layout = find_layout(rows)
    roster = read_roster(layout, suggest_columns(layout))

    placed = [*roster.people, *roster.left_out, *filter(None, [layout.header])]
    assert {each.line for each in placed} == {row.line for row in rows}
    for person in roster.people:
        validate_email(person.email)
        assert person.name.isprintable()
