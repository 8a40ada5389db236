"""The requests that a set-up stands for."""

from dataclasses import replace
from typing import Any

from playground.connection import WITHHELD
from playground.exchanges import Exchange, Headers, Request, header
from playground.jsontext import dig, dig_object, dig_text, dumps, loads_or_none
from playground.protocol import (
    CAPABILITIES_KEY,
    CLIENT_INFO_KEY,
    LISTEN,
    NAME_PARAMS,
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
# In a raw request's header, these stand for what the client must get first.
TOKEN, SESSION = "Bearer {token}", "{session}"


def params_of(setup: Setup) -> dict[str, Any]:
    """Return the parameters of the request that the learner chose."""
    params = dict(setup.arguments)
    if setup.method in ("tools/call", "prompts/get") and setup.name:
        params = {"arguments": params}
    if setup.name:
        # The name comes first, and beats one that an earlier request left in the arguments.
        named = {NAME_PARAMS[setup.method]: setup.name}
        params = named | params | named
    if setup.meta:
        params["_meta"] = dig_object(params, "_meta") | setup.meta
    return params


def capabilities_of(setup: Setup) -> dict[str, Any]:
    return setup.capabilities | ({"extensions": setup.client} if setup.client else {})


def envelope(method: str, params: dict[str, Any], request_id: int | None) -> dict[str, Any]:
    identity = {} if method.startswith("notifications/") else {"id": request_id}
    return {"jsonrpc": "2.0", **identity, "method": method, "params": params}


def modern(setup: Setup, method: str, params: dict[str, Any], request_id: int) -> dict[str, Any]:
    """Return a message that says who sends it and what it can do, as each one must."""
    meta = {
        VERSION_KEY: VERSION if setup.version == "both" else setup.version,
        CLIENT_INFO_KEY: CLIENT_INFO,
        CAPABILITIES_KEY: capabilities_of(setup),
    }
    return envelope(method, params | {"_meta": meta | dig_object(params, "_meta")}, request_id)


def handshake_params(setup: Setup) -> dict[str, Any]:
    capabilities = capabilities_of(setup)
    return {"protocolVersion": OLD_VERSION, "capabilities": capabilities, "clientInfo": CLIENT_INFO}


def mirrored_headers(message: Any) -> Headers:
    """Return the headers that mirror a message."""
    mirrored = {
        "MCP-Protocol-Version": dig_text(message, "params", "_meta", VERSION_KEY) or VERSION,
        "Mcp-Method": dig_text(message, "method"),
        "Mcp-Name": name_in(message),
    }
    return [(name, header_value(text)) for name, text in mirrored.items() if text]


def session_headers(session: str) -> Headers:
    return [("MCP-Protocol-Version", OLD_VERSION), ("Mcp-Session-Id", session)]


def argument_headers(tool: Any, arguments: dict[str, Any]) -> Headers:
    """Return a header for each argument that the tool's schema marks `x-mcp-header`."""
    properties = dig_object(tool, "inputSchema", "properties")
    marks = {key: dig_text(schema, "x-mcp-header") for key, schema in properties.items()}
    return _marked_headers(marks, arguments)


def _marked_headers(marks: dict[str, str], arguments: dict[str, Any]) -> Headers:
    return [
        (f"Mcp-Param-{name}", header_value(value if isinstance(value, str) else dumps(value)))
        for key, name in marks.items()
        if name and (value := arguments.get(key)) is not None
    ]


def usual_headers(message: Any, in_session: bool) -> Headers:
    """Return what the client would send with a message, but for a token."""
    method = dig_text(message, "method")
    if in_session:
        return BASE_HEADERS + ([] if method == "initialize" else session_headers(SESSION))
    marks = HEADER_ARGUMENTS.get(name_in(message), {}) if method == "tools/call" else {}
    arguments = dig_object(message, "params", "arguments")
    return BASE_HEADERS + mirrored_headers(message) + _marked_headers(marks, arguments)


def raw_request(setup: Setup) -> Request:
    """Return the one request of raw mode, with TOKEN and SESSION not yet filled in."""
    if isinstance(setup.raw, dict):
        lines = (line.partition(":") for line in setup.raw["headers"].splitlines() if line.strip())
        typed = [(name.strip(), value.strip()) for name, _, value in lines]
        return Request(setup.raw["method"], setup.raw["target"], typed, setup.raw["body"])
    in_session = setup.version == OLD_VERSION
    if in_session:
        # A session never sees an id twice, and the handshake takes one, or two after a 401.
        message = envelope(setup.method, params_of(setup), 3 if setup.gets_token else 2)
    else:
        message = modern(setup, setup.method, params_of(setup), 1)
    body = message if setup.body is None else setup.body
    text = body if isinstance(body, str) else dumps(body, indented=True)
    derived = usual_headers(loads_or_none(text) or message, in_session)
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
    opened = (
        header(exchange.handshake.response_headers, "Mcp-Session-Id") if exchange.handshake else ""
    )
    headers = [
        (name, SESSION if opened and value == opened else value)
        for name, value in exchange.sent.headers
        if name.lower() not in WITHHELD
    ]
    return replace(exchange.sent, headers=headers)


def initialized_after(initialize: Request) -> Request:
    """Return the notification that ends a handshake."""
    body = dumps(envelope("notifications/initialized", {}, None))
    return replace(initialize, headers=initialize.headers + session_headers(SESSION), body=body)


def relayable(headers: Headers) -> Headers:
    """The sandbox ignores `Mcp_Name`, but on its way through the site it can become `Mcp-Name`."""
    return [(name, value) for name, value in headers if "_" not in name]


def raw_parts(request: Request) -> dict[str, str]:
    """Spell a request out as the value of a set-up's `raw`."""
    return {
        "method": request.http_method,
        "target": request.target,
        "headers": "\n".join(f"{name}: {value}" for name, value in request.headers),
        "body": request.body,
    }


def is_live(method: str, params: Any) -> bool:
    """Say whether a request's answer is worth watching as it comes."""
    return method == LISTEN or dig(params, "_meta", "progressToken") is not None
