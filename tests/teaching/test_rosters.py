from contextlib import suppress

import pytest
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from hypothesis import given
from hypothesis import strategies as st

from teaching.rosters import MAX_PEOPLE, read_roster

PEOPLE = [("ada@example.org", "Ada Example"), ("zoe@example.org", "Zoë Sample")]


@pytest.mark.parametrize(
    "text",
    [
        "Ada Example,ada@example.org\nZoë Sample,zoe@example.org",
        "\ufeffada@example.org;Ada Example\r\n;\r\n ZOE@Example.org ; Zoë  Sample \r\n",
        "Ada Example <ada@example.org>, Zoë Sample <zoe@example.org>",
        "Ada Example ada@example.org\rZoë Sample zoe@example.org\rada@example.org",
        "name,email\nAda\tExample,ada@example.org\nZoë Sample,zoe@example.org",
        "1\tAda\tExample\tada@example.org\n2\tZoë\tSample\tzoe@example.org",
        "Spring term\n\nSurname|E-Mail|First name|Room\nExample|ada@example.org|Ada|B\n"
        "Sample|zoe@example.org|Zoë|C",
        "Parent email,Name,Email\np@example.org,Ada Example,ada@example.org\n"
        'q@example.org,"Zoë\nSample",zoe@example.org',
    ],
)
def test_a_roster_reads_the_same_however_it_was_typed_or_saved(text):
    assert read_roster(text).people == PEOPLE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ada\nZoë", "There is no email address here"),
        ("ada@example.org\n\nzoe@example", "Line 3: “zoe@example” is not an email address."),
        ("name,email\nAda,\nZoë,zoe@example.org", "Line 2: there is no email address."),
        ("Ada,ada@example.org,parent@example.org", "Line 1: there are several addresses"),
        ("ada@example.org zoe@example.org", "Line 1: there are several addresses"),
        (f"{'A' * 151},ada@example.org", "Line 1: a name has at most 150"),
        ("\n".join(f"{n}@example.org" for n in range(MAX_PEOPLE + 1)), "at most 5,000 people"),
    ],
    ids=range(7),
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(ValidationError, match=message):
        read_roster(text)


def test_a_first_line_without_an_address_is_reported():
    assert read_roster("Ada, ada.example.org\nzoe@example.org").skipped == ["Ada ada.example.org"]


@given(st.lists(st.sampled_from([*',;\t"\n\r<> @\0é', "a@example.org", "email", "name"])))
def test_any_text_gives_valid_addresses_or_a_message(pieces):
    people = []
    with suppress(ValidationError):
        people = read_roster("".join(pieces)).people
    for email, name in people:
        validate_email(email)
        assert name.isprintable()
