import pytest
from bs4 import BeautifulSoup
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.factories import make_lesson, quiz

BODY = f"""Opening words about errors.

## Calls

Send `tools/call` with `_meta`, or get -32021. `<b>` is text.

## Errors

Straße, 协议协商 and ПРОТОКОЛ.

{quiz(1)}
"""


@pytest.fixture(autouse=True)
def lesson(course):
    make_lesson(course, "Other", "Some metadata, tools and a call: 32021.")
    return make_lesson(course, "Wire format", BODY)


def found(client, query):
    page = BeautifulSoup(client.get("/search/", {"q": query}).content, "html.parser")
    return [
        link["href"].removeprefix("/courses/demo/wire-format/") for link in page.select(".hits a")
    ]


@pytest.mark.parametrize(
    ("query", "places"),
    [
        *(
            (query, ["#calls"])
            for query in ["tools/call", "-32021", "_meta", "GET  send", '"_meta"']
        ),
        *((query, ["#errors"]) for query in ["协商", "протокол", "STRASSE"]),
        ("errors", ["#errors", "#wire-format"]),
        ("wire", ["#wire-format"]),
        *((query, []) for query in ["ZEBRA", "Right", "%", "", "?"]),
        *((query, ["#calls"]) for query in ["−32021", "–32021", "(-32021)", "什么是-32021？"]),
        ("send strasse", ["#calls", "#errors"]),
    ],
)
def test_search_finds_sections_by_any_text(client, query, places):
    assert found(client, query) == places


def test_a_question_finds_its_rare_word_before_its_common_ones(client, course):
    for number in range(12):
        make_lesson(course, f"What is part {number}", "This is what it is.")

    page = client.get("/search/", {"q": "what is -32021?"}).text

    assert found(client, "what is -32021?") == ["#calls"]
    assert "<mark>-32021</mark>" in page
    assert "<mark>is</mark>" not in page
    assert "These come closest" in page


def test_a_section_with_every_word_comes_first(client):
    assert found(client, "tools 32021 metadata")[0] == "/courses/demo/other/#other"
    assert "closest" not in client.get("/search/", {"q": "tools 32021 metadata"}).text


def test_a_plain_minus_finds_and_marks_a_typographic_one(client, course):
    make_lesson(course, "Cold", "It was −40 outside.")
    assert "<mark>−40</mark>" in client.get("/search/", {"q": "-40"}).text


@pytest.mark.parametrize(
    ("query", "word"),
    [("leccion", "Lección"), ("lección", "leccion"), ("يصنع", "يُصنع"), ("الاوراق", "الأوراق")],
)
def test_accents_and_vowel_signs_do_not_count(client, course, query, word):
    make_lesson(course, "Tea", f"One {word} two.")
    assert f"One <mark>{word}</mark> two." in client.get("/search/", {"q": query}).text


def test_snippet_marks_the_match_and_keeps_text_as_text(client):
    assert "<mark>&lt;b&gt;</mark> is text" in client.get("/search/", {"q": "<B>"}).text


@settings(suppress_health_check=list(HealthCheck))
@given(st.text(max_size=300))
def test_search_accepts_any_input(client, query):
    assert client.get("/search/", {"q": query}).status_code == 200
