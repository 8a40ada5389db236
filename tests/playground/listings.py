"""Running the code that a playground shows, and comparing what it sends with what the page sent."""

import json
from urllib.parse import urlsplit

import pytest
import yaml

from playground import connection, diagram
from playground.connection import Caller
from playground.exchanges import Exchange, Kind, Request, header
from playground.jsontext import dig, dig_object
from playground.labs.blocks import read_block
from playground.labs.proving import play
from tests.playground.web import HTMX, soup

NASTY = "\"'`${x}\\ \n\u2028</code>{{ x }} 学"
# A block's source, then whether Python and TypeScript can use an SDK for its last request.
CASES = [
    ("scenario: discover", True, True),
    ("scenario: list-tools", True, True),
    ("method: prompts/list", True, True),
    ("method: resources/list", True, True),
    ("method: resources/templates/list", True, True),
    ("scenario: tool-error", True, True),
    ("call: crash", True, True),
    ("scenario: read-resource", True, True),
    ("scenario: get-prompt", True, True),
    ("scenario: completion", True, True),
    ("{scenario: elicitation, answer: {name: Ada, projector: true}}", True, True),
    ("{scenario: progress, arguments: {to: 1}}", True, True),
    ("scenario: listen", True, True),
    ("{call: get_weather, arguments: {region: ' Zoë'}, meta: {a.b/c: [null, 1.5]}}", True, True),
    (json.dumps({"scenario": "settings", "arguments": {"name": NASTY}}), True, True),
    ("scenario: own-extension", True, True),
    ("scenario: required-extension", True, True),
    (
        "{scenario: task-input, arguments: {confirm: true, seconds: 0}, action: decline}",
        False,
        True,
    ),
    ("{scenario: task-cancel, cancel: true}", False, True),
    ("{scenario: task-notifications, arguments: {seconds: 0}}", False, False),
    ("scenario: apps", True, True),
    ("scenario: skill-digest", True, True),
    ("{method: skills/get, arguments: {uri: 'skill://release-notes/SKILL.md'}}", True, True),
    ("scenario: enterprise-auth", True, True),
    ("scenario: missing-scope", False, False),
    ("{scenario: settings, version: '2025-11-25', auth: client-credentials}", False, False),
    ("{call: add, capabilities: {sampling: {}}}", False, True),
    ("scenario: malformed-identifier", False, False),
    ("scenario: missing-meta", False, False),
    ("scenario: not-json", False, False),
    ("scenario: header-mismatch", False, False),
    ("headers: {Accept: null}", False, False),
    ("headers: {Content-Type: null}", False, False),
    ("headers: {Mcp-Name: é, Mcp_Method: x}", False, False),
    ("raw: {method: GET, target: /mcp, headers: '', body: x}", False, False),
]


@pytest.fixture
def relayed(monkeypatch):
    """Every request that reaches the sandbox from now on, with the status of its answer."""
    exchanges, send = [], connection.send

    def record(caller, method, target, headers=(), body=b"", **options):
        reply = send(caller, method, target, headers, body, **options)
        exchanges.append(Exchange(Request(method, target, headers, body.decode()), reply.status))
        return reply

    monkeypatch.setattr(connection, "send", record)
    return exchanges


def essence(exchange):
    """What a request asks, less what each client chooses for itself."""
    sent = exchange.sent
    if not exchange.method:
        return sent.http_method, urlsplit(sent.target).path, exchange.request, exchange.status
    params = dict(dig_object(exchange.request, "params"))
    meta = {
        key: key == "progressToken" or value
        for key, value in params.pop("_meta", {}).items()
        if not key.endswith("/clientInfo")
    }
    names = ["MCP-Protocol-Version", "Mcp-Name", "Mcp-Param-Region", "Authorization"]
    headers = [header(sent.headers, name) for name in names]
    return sent.target, exchange.method, params, meta, headers, exchange.status


def play_case(source, origin):
    changes = yaml.safe_load(source)
    block = read_block(f"scenario: {changes.pop('scenario', '')}")
    return play(Caller(origin, "127.0.0.1"), block.try_at(0, changes), 0.6)


def check_listings(source, language, execute, client, origin, relayed):
    """Run the code of each request in a run. Returns whether the last one used an SDK."""
    run = play_case(source, origin)
    requests = [message for message in run.log if message.kind == Kind.REQUEST]
    for message, row in zip(requests, diagram.rows_of(run, requests), strict=True):
        exchange = message.exchange
        if exchange.method == "server/discover" and exchange.succeeded and not exchange.verdict:
            continue
        page = soup(client.get(row.code_link, headers=HTMX | {"Host": urlsplit(origin).netloc}))
        [section] = [d for d in page.select("details") if d.summary.text == language]
        code = section.pre.text
        relayed.clear()

        printed = execute(code)

        if dig(exchange.request, "grant_type") == "authorization_code":
            assert "The code is unknown, used or expired." in printed
            continue
        assert essence(exchange) in [essence(sent) for sent in relayed], code
        for part in exchange.result.get("content", []):
            assert json.dumps(part["text"], ensure_ascii=False) in printed, code
        assert exchange.error_code is None or str(exchange.error_code) in printed, code
        assert printed.strip()
    return "official" in section.p.text
