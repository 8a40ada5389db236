"""Plain explanations of the mistakes that people make in MCP requests."""

from typing import NamedTuple

from django.db.models import TextChoices

from playground.exchanges import Exchange, Outcome, header
from playground.jsontext import children, dig, dig_object, dig_text
from playground.protocol import (
    APP_TYPE,
    APPS,
    CAPABILITIES_KEY,
    VERSION,
    VERSION_KEY,
    header_value,
    identifier_fault,
)


class Mistake(TextChoices):
    TRANSPORT = "transport", "Wrong HTTP method, Accept, Content-Type or Origin"
    NOT_JSON = "not-json", "Body is not JSON"
    ENVELOPE = "envelope", "Not a JSON-RPC request"
    MISSING_META = "missing-meta", "Required _meta key missing"
    HEADER = "header", "Header missing or different from the body"
    VERSION = "version", "Unsupported protocol version"
    REMOVED_METHOD = "removed-method", "Method of an older revision"
    UNKNOWN_METHOD = "unknown-method", "Unknown method"
    PARAMS = "params", "Unknown name or invalid parameters"
    UNDECLARED = "undeclared", "Required capability not declared"
    IDENTIFIER = "identifier", "Malformed extension identifier"
    SETTINGS = "settings", "Extension declared without its required settings"
    NOT_OFFERED = "not-offered", "Extension that the server lacks"
    TOKEN = "token", "Token missing or refused"
    POLICY = "policy", "User whom the identity provider refuses"
    SCOPE = "scope", "Token with too little scope"


class Explanation(NamedTuple):
    mistake: Mistake
    text: str
    marks: tuple[str, ...] = ()


_REMOVED = {
    "initialize": "There is no handshake: each request carries its version and capabilities in "
    "`_meta`, and `server/discover` tells you the server's.",
    "notifications/initialized": "There is no handshake to finish.",
    "ping": "There is no session to keep alive.",
    "logging/setLevel": "A request gives its log level in `_meta`.",
    "resources/subscribe": "Use `subscriptions/listen`.",
    "resources/unsubscribe": "Close the `subscriptions/listen` stream instead.",
    "tasks/result": "`tasks/get` carries the result once the task has completed.",
    "tasks/list": "A client keeps the ids of its own tasks.",
}
_BY_CODE = {
    -32700: Explanation(
        Mistake.NOT_JSON,
        "The body is not JSON. Look for a stray comma, a missing brace or single quotes.",
    ),
    -32600: Explanation(
        Mistake.ENVELOPE,
        'A request is one JSON object, never a batch, with `"jsonrpc": "2.0"`, a `method`, and '
        "an `id` that is text or a whole number.",
    ),
    -32601: Explanation(
        Mistake.UNKNOWN_METHOD,
        "Check the method's spelling, and that `server/discover` shows what it belongs to.",
        ("method",),
    ),
    -32602: Explanation(
        Mistake.PARAMS,
        "The method exists, but a parameter is missing, invalid or names something unknown.",
    ),
    -32021: Explanation(
        Mistake.UNDECLARED,
        "Add what `requiredCapabilities` lists to `clientCapabilities`, and send the request "
        "again. The server remembers nothing from earlier requests.",
    ),
    -32022: Explanation(
        Mistake.VERSION,
        "Pick a version from `supported`, and give it in both `_meta` and the "
        "`MCP-Protocol-Version` header.",
        (VERSION_KEY, "mcp-protocol-version", "supported"),
    ),
}
# By a word of the refusal's `error_description`.
_TOKEN_CAUSES = {
    "another audience": Explanation(
        Mistake.TOKEN,
        "Each party accepts only a token whose `aud` claim names that party, whoever signed it.",
        ("aud",),
    ),
    "has expired": Explanation(
        Mistake.TOKEN,
        "The token's `exp` claim is in the past. The sandbox's tokens last five minutes, and a "
        "client must then get a new one.",
        ("exp",),
    ),
    "not signed": Explanation(
        Mistake.TOKEN,
        "The token was changed, comes from another party, or is older than the sandbox's last "
        "start. Get a new one.",
    ),
    "policy": Explanation(
        Mistake.POLICY,
        "The request is sound. The identity provider decides who may use this server, and the "
        "client cannot overrule it.",
        ("sub",),
    ),
}


def explain(exchange: Exchange) -> Explanation | None:
    """Explain what the server refused, or else a broken rule that it let pass."""
    if exchange.verdict and exchange.verdict.kind == Outcome.UNAUTHORIZED:
        return _token(exchange)
    if exchange.succeeded:
        return _old_handshake(exchange) or _identifier(exchange) or _app_settings(exchange)
    if exchange.verdict and exchange.verdict.kind == Outcome.NOT_OFFERED:
        text = (
            "Use only what the server advertises. This is not -32021, which only ever "
            "reports what the client lacks."
        )
        return Explanation(Mistake.NOT_OFFERED, text)
    if (code := exchange.error_code) is None or code > 0:
        return _transport(exchange)
    if code in (-32601, -32602, -32020) and exchange.method in _REMOVED and not exchange.in_session:
        text = f"`{exchange.method}` does not exist in {VERSION}. {_REMOVED[exchange.method]}"
        return Explanation(Mistake.REMOVED_METHOD, text, ("method",))
    return _particular(exchange) or _BY_CODE.get(code)


def _particular(exchange: Exchange) -> Explanation | None:
    match exchange.error_code:
        case -32602:
            return _meta(exchange) or _lapsed(exchange)
        case -32020:
            return _headers(exchange)
        case -32021:
            return _identifier(exchange) or _undeclared_in_session(exchange)
        case -32600:
            return _session(exchange)
    return None


def _token(exchange: Exchange) -> Explanation | None:
    if exchange.status == 403:
        text = (
            "403 means that the token is valid but too weak. Ask for the scope that is named, "
            "along with those that you had. The issuer's policy may still withhold it."
        )
        return Explanation(Mistake.SCOPE, text, ("scope",))
    if exchange.sent.is_protected and not exchange.bearer_token:
        text = "Follow `resource_metadata` to the authorization server, and get a token there."
        return Explanation(Mistake.TOKEN, text)
    why = dig_text(exchange.response, "error_description")
    return next((cause for word, cause in _TOKEN_CAUSES.items() if word in why), None)


def _transport(exchange: Exchange) -> Explanation | None:
    if exchange.status == 405:
        text = f"Every message is a POST. {VERSION} has no GET stream: use `subscriptions/listen`."
        return Explanation(Mistake.TRANSPORT, text)
    if exchange.status == 406:
        text = "`Accept` must list `application/json` and `text/event-stream`: the server picks."
        return Explanation(Mistake.TRANSPORT, text, ("accept",))
    if exchange.status == 403:
        text = "A server refuses a foreign `Origin`, so that web pages cannot call it unasked."
        return Explanation(Mistake.TRANSPORT, text, ("origin",))
    is_json = header(exchange.sent.headers, "Content-Type").startswith("application/json")
    if exchange.status in (400, 415) and not is_json:
        text = "A message needs the header `Content-Type: application/json`."
        return Explanation(Mistake.TRANSPORT, text, ("content-type",))
    return None


def _old_handshake(exchange: Exchange) -> Explanation | None:
    if exchange.method != "initialize" or exchange.session:
        return None
    text = (
        f"This worked only because the server also serves older clients, in a session. {VERSION} "
        "has no `initialize`: each request carries its version and capabilities in `_meta`."
    )
    return Explanation(Mistake.REMOVED_METHOD, text, ("protocolVersion", "mcp-session-id"))


def _identifier(exchange: Exchange) -> Explanation | None:
    for identifier in exchange.declared:
        if fault := identifier_fault(identifier):
            text = (
                f"`{identifier}` is not an extension identifier: {fault}. The sender broke a rule, "
                "and the specification does not say how a receiver must react."
            )
            return Explanation(Mistake.IDENTIFIER, text, (identifier,))
    return None


def _app_settings(exchange: Exchange) -> Explanation | None:
    types = children(dig(exchange.declared, APPS, "mimeTypes"))
    if APPS not in exchange.declared or APP_TYPE in types:
        return None
    text = f"A client that declares MCP Apps must list `{APP_TYPE}` in the `mimeTypes` setting."
    return Explanation(Mistake.SETTINGS, text, (APPS,))


def _meta(exchange: Exchange) -> Explanation | None:
    meta = dig_object(exchange.request, "params", "_meta")
    missing = " and ".join(f"`{key}`" for key in (VERSION_KEY, CAPABILITIES_KEY) if key not in meta)
    if not missing or exchange.status != 400:
        return None
    text = f"`params._meta` lacks {missing}. With no handshake, every request must carry both keys."
    return Explanation(Mistake.MISSING_META, text, ("params",))


def _lapsed(exchange: Exchange) -> Explanation | None:
    if exchange.method.startswith("tasks/") and "Unknown task" in exchange.error_message:
        text = (
            "A server keeps a task for its `ttlMs` and may then forget it, result and all. Unless "
            "the id is mistyped or another user's, call the tool again for a new task."
        )
        return Explanation(Mistake.PARAMS, text, ("taskId",))
    if dig(exchange.response, "error", "data", "reason") == "invalid_request_state":
        text = (
            "The `requestState` has expired, was changed, or belongs to another request. Send the "
            "request again without it."
        )
        return Explanation(Mistake.PARAMS, text, ("requestState",))
    return None


def _undeclared_in_session(exchange: Exchange) -> Explanation | None:
    if not exchange.in_session:
        return None
    text = (
        "In a session the client declares once, in `initialize`. Add what `requiredCapabilities` "
        "lists there, and open a new session."
    )
    return Explanation(Mistake.UNDECLARED, text)


def _headers(exchange: Exchange) -> Explanation:
    in_body = {
        "MCP-Protocol-Version": dig_text(exchange.request, "params", "_meta", VERSION_KEY),
        "Mcp-Method": exchange.method,
        "Mcp-Name": exchange.name,
    }
    why = "Gateways route by these headers without reading the body, so the two must agree."
    for name, value in in_body.items():
        given = header(exchange.sent.headers, name)
        if value and given != header_value(value):
            state = f"says `{given}`" if given else "is missing"
            wanted = f"`{value}`"
            if header_value(value) != value:
                wanted += f", which a header carries as `{header_value(value)}`"
            text = f"The `{name}` header {state}, but the body says {wanted}. {why}"
            return Explanation(Mistake.HEADER, text, (name.lower(),))
    text = f"An argument marked `x-mcp-header` is repeated in an `Mcp-Param-` header. {why}"
    return Explanation(Mistake.HEADER, text, ("arguments",))


def _session(exchange: Exchange) -> Explanation | None:
    if "session" not in exchange.error_message.lower():
        return None
    if exchange.status == 404:
        text = "The session has ended, or never existed. A new `initialize` opens another."
        return Explanation(Mistake.HEADER, text, ("mcp-session-id",))
    text = (
        f"Without `MCP-Protocol-Version: {VERSION}` the server takes this for an older client, "
        "which needs a live session from `initialize`."
    )
    return Explanation(Mistake.HEADER, text, ("mcp-protocol-version", "mcp-session-id"))
