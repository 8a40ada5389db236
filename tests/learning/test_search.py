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
        *((query, []) for query in ["ZEBRA", "Right 1", "%", "", "send strasse"]),
    ],
)
def test_search_finds_sections_by_any_text(client, query, places):
    assert found(client, query) == places


def test_snippet_marks_the_match_and_keeps_text_as_text(client):
    assert "<mark>&lt;b&gt;</mark> is text" in client.get("/search/", {"q": "<B>"}).text


@settings(suppress_health_check=list(HealthCheck))
@given(st.text(max_size=300))
def test_search_accepts_any_input(client, query):
    assert client.get("/search/", {"q": query}).status_code == 200
