""" "Edit as raw", "Edit and resend" and the curl line each get the answer that the page got."""

import json
import subprocess

import pytest

from playground.client import conversation
from playground.client.runs import Run
from playground.connection import Caller
from playground.display.diagram import link_to
from playground.exchanges import decode_token
from playground.listings import curl
from playground.setups.catalogue import HEADER_ARGUMENTS, LOCALE
from playground.setups.setup import Setup
from tests.harness.site import free_port
from tests.playground.player import play
from tests.playground.web import fields_of, form_at, resume, send, soup, verdict
from tests.sandbox.fixtures import running_sandbox
from tests.sandbox.wire import compose, events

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


def typed(*changes, uri="demo://welcome"):
    """A raw request in which these header lines replace those that they resemble."""
    headers, body = compose("resources/read", {"uri": uri})
    replaced = {line.partition(":")[0].replace("_", "-") for line in changes}
    lines = [f"{name}: {value}" for name, value in headers.items() if name not in replaced]
    text = "\n".join([*lines, *changes])
    return {"raw": {"method": "POST", "target": "/mcp", "headers": text, "body": json.dumps(body)}}


ODD = [
    typed(uri="demo://planets/é"),
    typed("Mcp-Name: =?base64?é%s\\n'?="),
    typed("Mcp_Name: demo://welcome"),
    typed("Mcp-Name: demo://welcome", "Mcp_Name: other"),
    typed("Mcp-Name: demo://welcome", "Mcp-Name: demo://welcome"),
    typed("Mcp-Name: demo://welcome", "mcp-name: other"),
    typed("Accept: application/json", "Accept: text/event-stream"),
    typed("Content-Type: application/json", "Content-Type: text/plain"),
    typed("Content-Type: text/plain", "Content-Type: application/json"),
    typed("MCP-Protocol-Version: 2026-07-28", "MCP-Protocol-Version: 2026-07-28"),
    typed("MCP-Protocol-Version: é"),
    typed("Mcp-Name:"),
]


def answer_to(command):
    output = subprocess.run(["sh", "-c", command], capture_output=True, check=True).stdout
    head, _, body = output.partition(b"\r\n\r\n")
    messages = list(events([body])) or [json.loads(body) if body.startswith(b"{") else None]
    return int(head.split()[1]), messages[-1]


def test_curl_line_gets_the_page_s_answer_through_the_real_web_server(new_site, settings):
    port = free_port()
    settings.SANDBOX_URL = f"http://127.0.0.1:{port}"
    with running_sandbox(port=port):
        site = new_site(PARLEY_SANDBOX_URL=settings.SANDBOX_URL).start()
        differences = []
        for keys in [*ODD, *SETUPS]:
            run = Run(Caller(site.url, "127.0.0.1"), Setup.from_keys(keys))
            conversation.start(run)
            for exchange in run.exchanges:
                answer = answer_to(curl.command_for(exchange, site.url))
                is_fresh = exchange.sent.party != "Server"
                if not is_fresh and answer != (exchange.status, exchange.response):
                    differences.append((exchange.sent, exchange.status, exchange.response, answer))

    assert differences == []
