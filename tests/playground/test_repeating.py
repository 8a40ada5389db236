"""A request that is edited as raw, or resent, gets the answer that the page got."""

import pytest

from playground.diagram import link_to
from playground.exchanges import decode_token
from playground.setups.catalogue import HEADER_ARGUMENTS, LOCALE
from tests.playground.player import play
from tests.playground.web import fields_of, form_at, resume, send, soup, verdict

pytestmark = pytest.mark.usefixtures("sandbox")

OLD = {"version": "2025-11-25"}
SETUPS = [
    {"call": "get_weather", "arguments": {"region": " Zoë "}},
    {"call": "get_weather", "arguments": {"region": "eu"}, **OLD},
    {"call": "greet", "client": [LOCALE], "server": [LOCALE], **OLD},
    {"call": "whoami", "auth": "client-credentials"},
    {"call": "whoami", "auth": "client-credentials", "fault": "missing-scope"},
    {"call": "whoami", "auth": "enterprise", **OLD},
    {"call": "whoami", "auth": "enterprise", "user": "intern"},
]


def asked(run):
    """Return what the chosen request said and got, less what is new each time."""
    [exchange] = [exchange for exchange in run.exchanges if exchange.verdict]
    claims = (decode_token(exchange.bearer_token) or {}).get("claims", {})
    fresh = ("Authorization", "Mcp-Session-Id", "Content-Length")
    return (
        exchange.sent.target,
        [(name, "" if name in fresh else value) for name, value in exchange.sent.headers],
        [claims.get(name) for name in ("sub", "aud", "scope")],
        exchange.request | {"id": 0},
        exchange.response | {"id": 0},
    )


@pytest.mark.parametrize("keys", SETUPS)
def test_raw_request_with_nothing_changed_is_the_same_request(keys):
    assert asked(play(**keys, raw=True)) == asked(play(**keys))


def test_catalogue_has_every_argument_that_travels_in_a_header():
    marks = {
        (tool["name"], key, schema["x-mcp-header"])
        for tool in play(method="tools/list").exchanges[-1].result["tools"]
        for key, schema in tool["inputSchema"].get("properties", {}).items()
        if "x-mcp-header" in schema
    }

    assert marks == {
        (tool, *mark) for tool, its in HEADER_ARGUMENTS.items() for mark in its.items()
    }


def test_raw_request_stops_where_its_token_is_refused_or_is_sent_with_a_bad_one():
    refused = play(auth="enterprise", user="contractor", raw=True)
    assert refused.explanation.mistake == "policy"

    expired = play(auth="client-credentials", fault="expired", raw=True)
    assert (expired.exchanges[-1].name, expired.exchanges[-1].status) == ("add", 401)


def test_raw_form_gets_its_token_and_session_and_streams_in_them(client, db):
    keys = {"call": "count", "arguments": {"to": 1}, "meta": {"progressToken": 1}}
    guided = form_at(client, link_to(keys | OLD | {"auth": "enterprise"}))
    raw = fields_of(soup(send(client, guided, as_raw="")))

    *_, last = resume(client, soup(send(client, raw)))

    assert 'data-verdict="authorized"' in last["verdict"]
    assert "DELETE /mcp/protected" in last["rows"]


def test_request_of_a_closed_session_can_be_edited_and_sent_again(client, db):
    first = soup(send(client, form_at(client, link_to(SETUPS[2]))))
    _, _, call, delete = [link["href"] for link in first.select("[data-pg=edit]")]

    assert "Bonjour" in send(client, form_at(client, call)).text
    assert verdict(soup(send(client, form_at(client, delete)))) == "core"
