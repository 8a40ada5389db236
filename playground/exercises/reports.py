"""What the runner says happened, and its messages as the playground judges and draws them.

A report comes from a learner's browser, so its shape is checked.
"""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, field_validator

from playground import diagram
from playground.exchanges import Exchange, Kind, Message, Party, Request, Session, header
from playground.jsontext import dig_object
from playground.verdicts.transcripts import Transcript

MAX_ROWS = 120
OPENINGS = ("server/discover", "initialize")


class Fault(BaseModel):
    text: str
    line: int | None = None  # in the learner's file


class Answer(BaseModel):
    order: int
    text: str
    milliseconds: int


class Recorded(BaseModel):
    """One HTTP request and what answered it. `order` places it among all messages."""

    order: int
    http_method: str
    host: str
    target: str
    headers: list[tuple[str, str]]
    body: str
    status: int | None = None
    reason: str = ""
    response_headers: list[tuple[str, str]] = []
    answers: list[Answer]

    @field_validator("target")
    @classmethod
    def _is_address(cls, target: str) -> str:
        urlsplit(target)  # raises ValueError
        return target


class Tested(BaseModel):
    title: str
    failure: Fault | None
    exchanges: list[Recorded] = []


class Report(BaseModel):
    error: Fault | None = None  # what ended the job early
    values: dict[str, Any] = {}  # what `vary` picked
    program: list[Recorded] = []
    sent: list[list[Recorded]] = Field(default=[], max_length=100)
    tests: list[Tested] = Field(default=[], max_length=200)


@dataclass
class Traffic(Transcript):
    has_one_request: bool = False

    @property
    def decisive(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges if exchange.verdict]

    @property
    def label(self) -> str:
        last = self.decisive[-1]
        return f"{last.method or last.sent.http_method} {last.name}"[:80]

    @property
    def parties(self) -> list[Party]:
        present = {Party.CLIENT, *(exchange.sent.party for exchange in self.exchanges)}
        return [party for party in Party if party in present]

    @property
    def rows(self) -> list[diagram.Row]:
        log = self.log[:MAX_ROWS]
        hosts = {header(exchange.sent.headers, "Host") for exchange in self.exchanges}
        rows = diagram.rows(log, self.parties, open_answer=self.has_one_request)
        for row, message in zip(rows, log, strict=True):
            if len(hosts) > 1 and message.kind == Kind.REQUEST:
                row.title += f" at {header(message.exchange.sent.headers, 'Host')}"
        if left_out := len(self.log) - len(log):
            rows.append(diagram.Row(Kind.NOTE, f"{left_out:,} more messages are not shown."))
        return rows


def traffic_of(records: list[Recorded], has_one_request: bool = False) -> Traffic | None:
    if not records:
        return None
    traffic = Traffic(has_one_request=has_one_request)
    openings: dict[str, Exchange] = {}
    messages: dict[int, Message] = {}
    for record in records:
        exchange = _replay(record, messages)
        if exchange.method in OPENINGS and "capabilities" in exchange.result:
            openings[record.host] = exchange
        if opening := openings.get(record.host):
            exchange.advertised = dig_object(opening.result, "capabilities", "extensions")
            if opening.method == "initialize":
                declared = dig_object(opening.request, "params", "capabilities")
                exchange.session = Session(
                    header(opening.response_headers, "Mcp-Session-Id"), declared
                )
            traffic.advertised = exchange.advertised
        traffic.exchanges.append(exchange)
    traffic.log = [messages[order] for order in sorted(messages)]
    chosen = [exchange for exchange in traffic.exchanges if not _is_routine(exchange)]
    for exchange in chosen or traffic.exchanges[:1]:
        traffic.conclude(exchange)
    return traffic


def _is_routine(exchange: Exchange) -> bool:
    """Whether the client sent it only to open or close the conversation."""
    if exchange.method == "initialize" and not exchange.succeeded:
        return True  # what the client tries after discovery has failed
    if exchange.method in OPENINGS:
        return exchange.succeeded
    in_session = bool(header(exchange.sent.headers, "Mcp-Session-Id"))
    return exchange.method == "notifications/initialized" or (in_session and not exchange.method)


def _replay(record: Recorded, messages: dict[int, Message]) -> Exchange:
    """Return a record's exchange, and put each of its messages at its place in `messages`."""
    sent = Request(record.http_method, record.target, record.headers, record.body)
    headers = record.response_headers
    exchange = Exchange(sent, record.status, record.reason, headers, in_sandbox=False)
    messages[record.order] = Message(exchange, Kind.REQUEST, record.body, exchange.request)
    for answer in record.answers:
        messages[answer.order] = exchange.receive(answer.text, answer.milliseconds)
    if record.status is None:
        exchange.failure = "No answer came."
    return exchange
