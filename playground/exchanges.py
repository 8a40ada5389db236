"""The record of what went over the wire."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import jwt
from django.db.models import TextChoices

from playground.jsontext import check, dig, dig_object, dig_text, loads_or_none
from playground.protocol import CAPABILITIES_KEY, VERSION_KEY, name_in
from playground.setups.catalogue import IDENTITY_PROVIDER, PROTECTED
from runner.wire import data_of

Headers = list[tuple[str, str]]
FORM_TYPE = "application/x-www-form-urlencoded"


class Party(StrEnum):
    APP = "App"
    CLIENT = "Client"
    SERVER = "Server"
    AUTHORIZATION = "Auth server"
    IDENTITY = "Identity provider"


_HOMES = (("/mcp/auth", Party.AUTHORIZATION), (IDENTITY_PROVIDER, Party.IDENTITY))


class Outcome(TextChoices):
    ACTIVE = "active", "Active"
    UNUSED = "unused", "Usable but unused"
    FALLBACK = "fallback", "Fell back to core"
    REJECTED = "rejected", "Rejected with -32021"
    NOT_OFFERED = "not-offered", "Not offered by the server"
    MALFORMED = "malformed", "Malformed identifier ignored"
    CORE = "core", "Answered"
    INPUT_REQUIRED = "input-required", "Input required"
    AUTHORIZED = "authorized", "Authorized"
    UNAUTHORIZED = "unauthorized", "Not authorized"
    VERIFIED = "verified", "Matches its entry"
    TAMPERED = "tampered", "Differs from its entry"
    UNVERIFIED = "unverified", "Not checked"
    TOOL_ERROR = "tool-error", "Tool error"
    PROTOCOL_ERROR = "protocol-error", "Protocol error"
    HTTP_ERROR = "http-error", "HTTP error"
    NO_REPLY = "no-reply", "No reply"


@dataclass(frozen=True)
class Verdict:
    """`marks` are the keys and headers that decided it. Backticks in the sentence mark code."""

    kind: Outcome
    sentence: str
    marks: tuple[str, ...] = ()

    @property
    def tone(self) -> str:
        """Its colour."""
        match self.kind:
            case Outcome.ACTIVE | Outcome.CORE | Outcome.AUTHORIZED | Outcome.VERIFIED:
                return "good"
            case Outcome.FALLBACK | Outcome.MALFORMED | Outcome.INPUT_REQUIRED | Outcome.UNVERIFIED:
                return "caution"
        return "plain" if self.kind == Outcome.UNUSED else "bad"


@dataclass(frozen=True)
class Request:
    http_method: str
    target: str
    headers: Headers
    body: str = ""

    @property
    def party(self) -> Party:
        """Whom it goes to. All three servers live in the sandbox, each under a path of its own."""
        path = self.target.removeprefix("/.well-known/oauth-authorization-server")
        return next((party for start, party in _HOMES if path.startswith(start)), Party.SERVER)

    @property
    def is_protected(self) -> bool:
        """Whether it goes to the one endpoint that checks a bearer token."""
        return self.target.startswith(PROTECTED)


class Session(NamedTuple):
    """A 2025-11-25 session, and what its client declared in `initialize`."""

    id: str
    capabilities: dict[str, Any]


@dataclass(eq=False)
class Exchange:
    """One HTTP request and all that answered it."""

    sent: Request
    status: int | None = None
    reason: str = ""
    response_headers: Headers = field(default_factory=list)
    response: Any = None
    events: list[Any] = field(default_factory=list)
    is_answered: bool = False
    failure: str = ""  # why there is no whole answer
    # What the client had learnt before: the server's extensions, and the session it opened.
    advertised: dict[str, Any] | None = None
    session: Session | None = None
    verdict: Verdict | None = None
    marks: tuple[str, ...] = ()
    in_sandbox: bool = True  # False for a server whose tools the catalogue does not describe

    def receive(self, text: str, milliseconds: int) -> "Message":
        """Take in the body, or one event of a stream."""
        streaming = is_stream(self.response_headers)
        value, kind = loads_or_none(data_of(text) if streaming else text), Kind.RESPONSE
        if streaming and dig(value, "method") is not None:
            kind = Kind.EVENT
            self.events.append(value)
        else:
            self.response = value
        message = Message(self, kind, text, value, not self.is_answered, milliseconds)
        self.is_answered = True
        return message

    @cached_property
    def request(self) -> Any:
        if header(self.sent.headers, "Content-Type") == FORM_TYPE:
            return dict(parse_qsl(self.sent.body))
        return loads_or_none(self.sent.body)

    @property
    def method(self) -> str:
        return dig_text(self.request, "method")

    @property
    def name(self) -> str:
        return name_in(self.request)

    @property
    def capabilities(self) -> dict[str, Any]:
        if self.session:
            return self.session.capabilities
        return dig_object(self.request, "params", "_meta", CAPABILITIES_KEY)

    @property
    def declared(self) -> dict[str, Any]:
        return dig_object(self.capabilities, "extensions")

    @property
    def result(self) -> dict[str, Any]:
        return dig_object(self.response, "result")

    @property
    def error_code(self) -> int | None:
        code = dig(self.response, "error", "code")
        return code if isinstance(code, int) else None

    @property
    def error_message(self) -> str:
        return dig_text(self.response, "error", "message")

    @property
    def in_session(self) -> bool:
        """Whether it belongs to a session, as in 2025-11-25."""
        is_stateless = dig(self.request, "params", "_meta", VERSION_KEY) is not None
        has_id = bool(header(self.sent.headers, "Mcp-Session-Id"))
        return self.session is not None or (has_id and not is_stateless)

    @property
    def bearer_token(self) -> str:
        scheme, _, token = header(self.sent.headers, "Authorization").partition(" ")
        return token if scheme.lower() == "bearer" else ""

    @property
    def succeeded(self) -> bool:
        if self.failure or (self.status or 0) >= 400 or dig(self.response, "error") is not None:
            return False
        expects_result = self.method and self.status == 200 and not self.events
        return not expects_result or dig(self.response, "result") is not None


class Kind(StrEnum):
    REQUEST = "request"
    RESPONSE = "response"
    EVENT = "event"
    NOTE = "note"  # not a message: the stream was closed, or nothing came


@dataclass(frozen=True)
class Message:
    """One arrow of the diagram. `text` is the body, or the stream's event, as it travelled."""

    exchange: Exchange
    kind: Kind
    text: str
    value: Any = None
    with_headers: bool = False
    milliseconds: int = 0


def header(headers: Headers, name: str) -> str:
    """Return a header's value, or nothing. One that is repeated reads as a list, as in HTTP."""
    return ",".join(value for key, value in headers if key.lower() == name.lower())


def is_stream(headers: Headers) -> bool:
    return header(headers, "Content-Type").startswith("text/event-stream")


def combined(headers: Headers) -> dict[str, str]:
    """Return each header once, spelt as it first was, with the values that `header` gives."""
    spellings: dict[str, str] = {}
    values: dict[str, list[str]] = {}
    for name, value in headers:
        values.setdefault(spellings.setdefault(name.lower(), name), []).append(value)
    return {name: ",".join(parts) for name, parts in values.items()}


def decode_token(token: str) -> dict[str, Any] | None:
    """Return a JWT's header and claims, unchecked: checking is the receiver's job."""
    try:
        parts = jwt.decode_complete(token, options={"verify_signature": False})
        decoded = {"header": parts["header"], "claims": parts["payload"]}
        check(decoded)
    except (jwt.InvalidTokenError, ValueError):
        return None
    return decoded
