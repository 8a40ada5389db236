"""Recorded messages as the rows of a sequence diagram."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlencode, urlsplit

from django.urls import reverse
from django.utils.safestring import SafeString

from playground.client.requests import SESSION, leaves_blank, repeatable
from playground.client.runs import Run
from playground.exchanges import Exchange, Kind, Message, Party, decode_token, header
from playground.highlighting import headers_html, json_html
from playground.jsontext import children, dig, dig_object, dig_text, dumps
from playground.listings import curl
from playground.protocol import OLD_VERSION, VERSION
from playground.setups.catalogue import EXTENSIONS
from playground.setups.setup import raw_parts
from playground.setups.validation import Keys

_TOKEN_KEYS = ("id_token", "access_token", "assertion", "subject_token")
_OAUTH_GISTS = {
    "id_token": "an ID token",
    "access_token": "an access token",
    "token_endpoint": "its endpoints",
    "authorization_servers": "who issues its tokens",
}


@dataclass
class Row:
    kind: str
    title: str
    gist: str = ""
    route: str = ""  # the direction, in words
    lanes: str = ""  # the lifelines that the arrow joins, left one first
    failed: bool = False
    time: str = ""
    head: SafeString | None = None
    body: SafeString | None = None
    wire: str = ""
    tokens: Sequence[tuple[str, SafeString]] = ()
    curl: str = ""
    raw_link: str = ""
    code_link: str = ""
    is_open: bool = False
    id: str = field(default_factory=lambda: f"p-{secrets.token_hex(5)}")


def rows(log: Sequence[Message], parties: list[Party], *, open_answer: bool) -> list[Row]:
    """With `open_answer`, a response that has a verdict starts unfolded."""
    return [_row(message, parties, open_answer) for message in log]


def rows_of(run: Run, log: Sequence[Message]) -> list[Row]:
    """Draw part of a run's log, with the ways to send each request again."""
    drawn = rows(log, run.parties, open_answer=run.next is None and run.setup.version != "both")
    for row, message in zip(drawn, log, strict=True):
        if message.kind == Kind.REQUEST:
            query = _query(_as_typed(message.exchange, run))
            row.curl = curl.command_for(message.exchange, run.setup, run.caller.origin)
            row.raw_link = f"{reverse('playground:workbench')}?{query}"
            row.code_link = f"{reverse('playground:code')}?{query}"
            if _was_understood(message.exchange):
                row.code_link += "&understood"
    return drawn


def columns(run: Run) -> list[tuple[str, list[Row]]]:
    """Return the run's diagrams with their captions: two for "then and now", or else one."""
    if run.setup.version != "both" or run.setup.raw:
        return [("", rows_of(run, run.log))]
    # The older conversation comes first, and ends with the last message of its session.
    ends = [end for end, message in enumerate(run.log, 1) if message.exchange.session]
    split = max(ends, default=0)
    then, now = rows_of(run, run.log[:split]), rows_of(run, run.log[split:])
    return [(f"Then: {OLD_VERSION}", then), (f"Now: {VERSION}", now)]


def _row(message: Message, parties: list[Party], open_answer: bool) -> Row:
    exchange, marks = message.exchange, message.exchange.marks
    if message.kind == Kind.NOTE:
        return Row(message.kind, message.text, failed=bool(exchange.failure))
    row = _request(exchange) if message.kind == Kind.REQUEST else _answer(message)
    row.lanes = f"{parties.index(Party.CLIENT)}-{parties.index(exchange.sent.party)}"
    row.wire = message.text
    if message.kind == Kind.RESPONSE and exchange.verdict and not exchange.events:
        row.is_open = open_answer
    row.body = None if message.value is None else json_html(message.value, marks)
    tokens = {key: dig_text(message.value, key) for key in _TOKEN_KEYS}
    if message.kind == Kind.REQUEST:
        tokens["Bearer token"] = exchange.bearer_token
    decoded = {name: decode_token(token) for name, token in tokens.items() if token}
    row.tokens = [(name, json_html(parts, marks)) for name, parts in decoded.items() if parts]
    return row


def _request(exchange: Exchange) -> Row:
    sent = exchange.sent
    name = "" if exchange.method.startswith("tasks/") else _short(exchange.name)
    title = f"{_short(exchange.method)} {name}".strip()
    gist = dig_text(exchange.request, "grant_type").rpartition(":")[2]
    if session := header(sent.headers, "Mcp-Session-Id"):
        gist = f"session {session[:4]}…"
    elif exchange.declared:
        gist = f"declares {_names(exchange.declared)}"
    return Row(
        Kind.REQUEST,
        title or f"{sent.http_method} {urlsplit(sent.target).path}",
        gist,
        f"Client to {exchange.sent.party.lower()}",
        head=headers_html(f"{sent.http_method} {sent.target}", sent.headers, exchange.marks),
    )


def _was_understood(exchange: Exchange) -> bool:
    """Say whether the request was well formed, whatever came of it."""
    # A stream's request is drawn before its answer has come.
    is_streaming = exchange.status == 200 and exchange.response is None
    return is_streaming or exchange.succeeded or exchange.error_code in (-32021, -32603)


def _as_typed(exchange: Exchange, run: Run) -> Keys:
    """Return the set-up that sends a request again, in a new session if it was in one."""
    request = repeatable(exchange)
    if exchange.method:
        request = replace(request, body=dumps(exchange.request, indented=True))
    opening = run.setup.opening_keys() if leaves_blank(request, SESSION) else {}
    return {"raw": raw_parts(request)} | opening


def _answer(message: Message) -> Row:
    exchange, value = message.exchange, message.value
    status = f"{exchange.status} {exchange.reason}"
    row = Row(message.kind, status, route=f"{exchange.sent.party} to client")
    row.time = f"{message.milliseconds:,} ms"
    if message.with_headers:
        row.head = headers_html(f"HTTP {status}", exchange.response_headers, exchange.marks)
    if message.kind == Kind.EVENT:
        row.title, row.gist = dig_text(value, "method"), _gist(dig_object(value, "params"))
    elif not exchange.succeeded:
        code, oauth_error = exchange.error_code, str(dig(value, "error") or "")
        row.gist = _short(f"{code} {exchange.error_message}" if code else oauth_error)
        row.failed = True
    else:
        row.gist = _gist(exchange.result) or _oauth_gist(value)
        row.failed = bool(exchange.result.get("isError"))
    return row


def _gist(result: dict[str, Any]) -> str:
    """Say in a few words what a result or a notification holds."""
    if "capabilities" in result:
        return f"has {_names(dig_object(result, 'capabilities', 'extensions'))}"
    if "taskId" in result:
        said = _gist(dig_object(result, "result"))
        return f"task {result.get('status')}: {said}".removesuffix(": ")
    if "progress" in result:
        return f"{result['progress']} of {result.get('total', '?')}"
    if content := children(result.get("content")):
        said = f"“{_short(dig_text(content[0], 'text'))}”"
        return f"isError {said}" if result.get("isError") else said
    if values := dig(result, "completion", "values"):
        return _short(dumps(values))
    counts = (f"{key}: {len(value)}" for key, value in result.items() if isinstance(value, list))
    return next(counts, "") or dig_text(result, "uri") or dig_text(result, "resultType")


def _oauth_gist(answer: Any) -> str:
    if dig_text(answer, "issued_token_type").endswith(":id-jag"):
        return "an ID-JAG"
    return next((gist for key, gist in _OAUTH_GISTS.items() if dig(answer, key)), "")


def _names(extensions: dict[str, Any]) -> str:
    if len(extensions) > 3:
        return f"{len(extensions)} extensions"
    return _short(", ".join(EXTENSIONS.get(name, name) for name in extensions)) or "no extensions"


def _short(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:59]}…"


def link_to(keys: Keys) -> str:
    """Return the workbench's address with a set-up in it."""
    return f"{reverse('playground:workbench')}?{_query(keys)}"


def _query(keys: Keys) -> str:
    return urlencode({"setup": dumps(keys)}, safe="/:,")
