"""An MCP client that records each message. It keeps nothing between requests to the site."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from playground import connection
from playground.client import requests
from playground.exchanges import Exchange, Headers, Kind, Message, Request
from playground.jsontext import dig, dumps
from playground.protocol import LISTEN
from playground.setups.setup import Setup
from playground.verdicts.transcripts import Transcript

REPLY_SECONDS = 10.0
LISTEN_SECONDS = 8.0
CLOSED = "The client closed the stream."


@dataclass
class Client(Transcript):
    caller: connection.Caller
    setup: Setup
    last_id: int = 0
    token: str = ""
    handshake: Exchange | None = None
    session: str = ""
    listen_seconds: float = LISTEN_SECONDS

    @property
    def credentials(self) -> Headers:
        return [("Authorization", f"Bearer {self.token}")] if self.token else []

    def next_id(self) -> int:
        self.last_id += 1
        return self.last_id

    def prepare(
        self, method: str, params: dict[str, Any], headers: Sequence[tuple[str, str]] = ()
    ) -> Request:
        if self.session:
            message = requests.envelope(method, params, self.next_id())
            return self.post(message, requests.session_headers(self.session))
        message = requests.modern(self.setup, method, params, self.next_id())
        return self.post(message, [*requests.mirrored_headers(message), *headers])

    def post(self, message: dict[str, Any], headers: Headers) -> Request:
        headers = requests.BASE_HEADERS + headers + self.credentials
        return Request("POST", self.setup.target, headers, dumps(message))

    def call(self, method: str, params: dict[str, Any]) -> Exchange:
        return self.send(self.prepare(method, params))

    def send(self, request: Request) -> Exchange:
        return list(self.stream(request))[-1].exchange

    def stream(self, request: Request) -> Iterator[Message]:
        """Send a request, and yield it and each answer once they are in the log."""
        exchange = Exchange(request, advertised=self.advertised, handshake=self.handshake)
        for message in self._converse(exchange):
            self.log.append(message)
            yield message
        self.exchanges.append(exchange)

    def _converse(self, exchange: Exchange) -> Iterator[Message]:
        sent, started = exchange.sent, time.monotonic()
        listening = exchange.method == LISTEN
        seconds = self.listen_seconds if listening else REPLY_SECONDS
        # A quiet stream gives no chance to look at the clock, so silence ends it too.
        silence = seconds / 2 if listening else seconds
        request = Message(exchange, Kind.REQUEST, sent.body, exchange.request)
        try:
            body = sent.body.encode()
            with connection.send(
                self.caller, sent.http_method, sent.target, sent.headers, body, timeout=silence
            ) as reply:
                exchange.sent = replace(sent, target=reply.sent_target, headers=reply.sent_headers)
                exchange.status, exchange.reason = reply.status, reply.reason
                exchange.response_headers = reply.headers
                yield request
                yield from _answers(exchange, reply, started, seconds)
        except connection.SandboxTimeout:
            if exchange.status is None:
                yield request
            if listening and exchange.events:
                yield Message(exchange, Kind.NOTE, CLOSED)
            else:
                yield _fail(exchange, f"No answer came in {seconds:g} seconds.")
        except connection.SandboxError as error:
            yield _fail(exchange, str(error))


def _fail(exchange: Exchange, why: str) -> Message:
    exchange.failure = why
    return Message(exchange, Kind.NOTE, why)


def _answers(
    exchange: Exchange, reply: connection.Reply, started: float, seconds: float
) -> Iterator[Message]:
    if reply.is_stream:
        parts = _events(reply, started + seconds)
    else:
        body = reply.read().decode(errors="replace")
        parts = iter([(body, body)])
    for text, data in parts:
        message = exchange.receive(text, data, round((time.monotonic() - started) * 1000))
        yield message
        if dig(message.value, "params", "status") == "input_required":
            # The task will tell no more until the learner has answered.
            yield Message(exchange, Kind.NOTE, CLOSED)
            return
    if reply.is_stream and exchange.response is None:
        yield _fail(exchange, "The stream ended with no answer.")


def _events(chunks: Iterable[bytes], deadline: float) -> Iterator[tuple[str, str]]:
    """Yield the text and the data of each server-sent event that has any."""
    rest = b""
    for chunk in chunks:
        *events, rest = re.split(rb"\r?\n\r?\n", rest + chunk)
        for event in events:
            lines = [line[5:].strip() for line in event.splitlines() if line.startswith(b"data:")]
            if data := b"\n".join(lines):
                yield event.decode(errors="replace"), data.decode(errors="replace")
        if time.monotonic() > deadline:
            raise connection.SandboxTimeout
