"""A run is one press of "Send" with all that follows: a client that records each message."""

import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

from django.core import signing

from playground import connection
from playground.client import requests
from playground.exchanges import Exchange, Headers, Kind, Message, Party, Request, Session
from playground.jsontext import dig, dumps
from playground.protocol import LISTEN
from playground.setups.setup import Setup
from playground.verdicts.transcripts import Transcript
from runner.wire import split_events

REPLY_SECONDS = 10.0
LISTEN_SECONDS = 8.0
CLOSED = "The client closed the stream."
RESUME_SECONDS = 3600
# What a waiting run takes to the page and back, besides its set-up.
_CARRIED = ["id", "last_id", "token", "session", "advertised", "next", "held", "expects_app"]
_CARRIED += ["advanced", "unmet"]
_SALT = "playground.run"


class Next(StrEnum):
    """What a run that is not over waits to do."""

    STREAM = "stream"  # send the request, and watch its answer
    POLL = "poll"
    WATCH = "watch"  # listen for a task's notifications
    INPUT = "input"
    APP = "app"


@dataclass
class Run(Transcript):
    caller: connection.Caller
    setup: Setup
    last_id: int = 0
    token: str = ""
    session: str = ""
    listen_seconds: float = LISTEN_SECONDS
    id: str = field(default_factory=lambda: f"p-{secrets.token_hex(5)}")
    next: Next | None = None
    held: dict[str, Any] = field(default_factory=dict)  # what the next move needs
    app: dict[str, Any] | None = None  # an MCP App to show
    expects_app: bool = False
    reply: dict[str, Any] | None = None  # the answer that a shown app is waiting for
    # In a lab: whether the run has met a step and, if not, what its nearest exchange lacked.
    advanced: bool = False
    unmet: list[str] = field(default_factory=list)

    def wait(self, move: Next, **held: Any) -> None:
        self.next, self.held = move, held

    @property
    def label(self) -> str:
        return "Raw request" if self.setup.raw else f"{self.setup.method} {self.setup.name}"[:80]

    @property
    def is_over(self) -> bool:
        return self.next in (None, Next.APP)

    @property
    def parties(self) -> list[Party]:
        """The diagram's lifelines, from left to right."""
        setup = self.setup
        present = {
            Party.APP: self.expects_app or self.next == Next.APP,
            Party.AUTHORIZATION: setup.gets_token,
            Party.IDENTITY: setup.auth == "enterprise",
        }
        if setup.raw:
            request = requests.raw_request(setup)
            present[Party.SERVER] = setup.gets_token or requests.leaves_blank(
                request, requests.SESSION
            )
            present[request.party] = True
        return [party for party in Party if present.get(party, True)]

    def sign(self) -> str:
        """Return what any host needs to go on with the run. The site itself keeps nothing."""
        state = {name: getattr(self, name) for name in _CARRIED}
        return signing.dumps(state | {"setup": self.setup.to_keys()}, salt=_SALT, compress=True)

    @classmethod
    def unsign(cls, caller: connection.Caller, token: str) -> Self:
        """Raises BadSignature."""
        state = signing.loads(token, salt=_SALT, max_age=RESUME_SECONDS)
        return cls(caller, Setup.from_keys(state.pop("setup")), **state)

    @property
    def credentials(self) -> Headers:
        return [("Authorization", f"Bearer {self.token}")] if self.token else []

    def next_id(self) -> int:
        self.last_id += 1
        return self.last_id

    def prepare(self, method: str, params: dict[str, Any]) -> Request:
        if self.session:
            message = requests.envelope(method, params, self.next_id())
        else:
            message = requests.modern(self.setup, method, params, self.next_id())
        return self.post(message, requests.usual_headers(message, self.session))

    def post(self, message: dict[str, Any], headers: Headers) -> Request:
        return Request("POST", self.setup.target, headers + self.credentials, dumps(message))

    def call(self, method: str, params: dict[str, Any]) -> Exchange:
        return self.send(self.prepare(method, params))

    def send(self, request: Request) -> Exchange:
        return list(self.stream(request))[-1].exchange

    def stream(self, request: Request) -> Iterator[Message]:
        """Send a request, and yield it and each answer once they are in the log."""
        exchange = Exchange(request, advertised=self.advertised)
        if self.session:
            exchange.session = Session(self.session, self.setup.all_capabilities)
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
    for text in _texts(reply, started + seconds):
        message = exchange.receive(text, round((time.monotonic() - started) * 1000))
        yield message
        if dig(message.value, "params", "status") == "input_required":
            # The task will tell no more until the learner has answered.
            yield Message(exchange, Kind.NOTE, CLOSED)
            return
    if reply.is_stream and exchange.response is None:
        yield _fail(exchange, "The stream ended with no answer.")


def _texts(reply: connection.Reply, deadline: float) -> Iterator[str]:
    """Yield a reply's body, or each event of its stream."""
    if not reply.is_stream:
        yield reply.read().decode(errors="replace")
        return
    rest = b""
    for chunk in reply:
        events, rest = split_events(rest + chunk)
        yield from events
        if time.monotonic() > deadline:
            raise connection.SandboxTimeout
