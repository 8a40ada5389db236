"""The requests that a set-up stands for."""

from dataclasses import replace
from typing import Any

from playground.connection import WITHHELD
from playground.exchanges import Exchange, Headers, Request
from playground.jsontext import dig, dig_object, dig_text, dumps, loads_or_none
from playground.protocol import (
    CAPABILITIES_KEY,
    CLIENT_INFO_KEY,
    LISTEN,
    OLD_VERSION,
    VERSION,
    VERSION_KEY,
    header_value,
    name_in,
)
from playground.setups.catalogue import HEADER_ARGUMENTS
from playground.setups.setup import Setup

CLIENT_INFO = {"name": "parley-playground", "version": "1.0"}
BASE_HEADERS = [
    ("Content-Type", "application/json"),
    ("Accept", "application/json, text/event-stream"),
]
INITIALIZED = {"jsonrpc": "2.0", "method": "notifications/initialized", "params": {}}
# In a raw request's header, these stand for what the client must get first.
TOKEN, SESSION = "Bearer {token}", "{session}"


def envelope(method: str, params: dict[str, Any], request_id: int) -> dict[str, Any]:
    identity = {} if method.startswith("notifications/") else {"id": request_id}
    return {"jsonrpc": "2.0", **identity, "method": method, "params": params}


def modern(setup: Setup, method: str, params: dict[str, Any], request_id: int) -> dict[str, Any]:
    """Return a message that says who sends it and what it can do, as each one must."""
    meta = {
        VERSION_KEY: VERSION if setup.version == "both" else setup.version,
        CLIENT_INFO_KEY: CLIENT_INFO,
        CAPABILITIES_KEY: setup.all_capabilities,
    }
    return envelope(method, params | {"_meta": meta | dig_object(params, "_meta")}, request_id)


def initialize_message(setup: Setup, request_id: int) -> dict[str, Any]:
    params = {"protocolVersion": OLD_VERSION, "capabilities": setup.all_capabilities}
    return envelope("initialize", params | {"clientInfo": CLIENT_INFO}, request_id)


def session_headers(session: str) -> Headers:
    return [("MCP-Protocol-Version", OLD_VERSION), ("Mcp-Session-Id", session)]


def usual_headers(message: Any, session: str) -> Headers:
    """Return what the client sends with a message, in a session or not, but for a token."""
    method, name = dig_text(message, "method"), name_in(message)
    if session:
        return BASE_HEADERS + ([] if method == "initialize" else session_headers(session))
    version = dig_text(message, "params", "_meta", VERSION_KEY) or VERSION
    mirrored = {"MCP-Protocol-Version": version, "Mcp-Method": method, "Mcp-Name": name}
    headers = [(key, header_value(text)) for key, text in mirrored.items() if text]
    marks = HEADER_ARGUMENTS.get(name, {}) if method == "tools/call" else {}
    for argument, mark in marks.items():
        if (value := dig(message, "params", "arguments", argument)) is not None:
            text = value if isinstance(value, str) else dumps(value)
            headers.append((f"Mcp-Param-{mark}", header_value(text)))
    return BASE_HEADERS + headers


def raw_request(setup: Setup) -> Request:
    """Return the one request of raw mode, with TOKEN and SESSION not yet filled in."""
    if isinstance(setup.raw, Request):
        return setup.raw
    in_session = setup.version == OLD_VERSION
    if in_session:
        # A session never sees an id twice, and the handshake takes one, or two after a 401.
        message = envelope(setup.method, setup.params, 3 if setup.gets_token else 2)
    else:
        message = modern(setup, setup.method, setup.params, 1)
    body = message if setup.body is None else setup.body
    text = body if isinstance(body, str) else dumps(body, indented=True)
    derived = usual_headers(loads_or_none(text) or message, SESSION if in_session else "")
    if setup.gets_token:
        derived.append(("Authorization", TOKEN))
    changes = {name.lower(): (name, value) for name, value in setup.headers.items()}
    changed = [changes.pop(name.lower(), (name, value)) for name, value in derived]
    changed += changes.values()
    return Request("POST", setup.target, [(n, str(v)) for n, v in changed if v is not None], text)


def leaves_blank(request: Request, blank: str) -> bool:
    return any(value == blank for _, value in request.headers)


def filled_in(request: Request, token: str, session: str) -> Request:
    known = {TOKEN: f"Bearer {token}" if token else "", SESSION: session}
    return replace(request, headers=[(n, known.get(v) or v) for n, v in request.headers])


def repeatable(exchange: Exchange) -> Request:
    """Return a sent request less what the site added, with SESSION for the run's own session."""
    opened = exchange.session.id if exchange.session else ""
    headers = [
        (name, SESSION if opened and value == opened else value)
        for name, value in exchange.sent.headers
        if name.lower() not in WITHHELD
    ]
    return replace(exchange.sent, headers=headers)


def with_handshake(request: Request, setup: Setup) -> list[Request]:
    """Return what a program sends for a request: first a handshake, if it leaves SESSION blank."""
    # The sandbox ignores `Mcp_Name`, but on its way through the site it can become `Mcp-Name`.
    request = replace(request, headers=[pair for pair in request.headers if "_" not in pair[0]])
    if not leaves_blank(request, SESSION):
        return [request]
    headers = BASE_HEADERS + [
        pair for pair in request.headers if pair[0].lower() == "authorization"
    ]
    initialize = Request("POST", request.target, headers, dumps(initialize_message(setup, 1)))
    if loads_or_none(request.body) == INITIALIZED:
        return [initialize, request]
    headers = headers + session_headers(SESSION)
    return [initialize, Request("POST", request.target, headers, dumps(INITIALIZED)), request]


def is_live(method: str, params: Any) -> bool:
    """Say whether a request's answer is worth watching as it comes."""
    return method == LISTEN or dig(params, "_meta", "progressToken") is not None
