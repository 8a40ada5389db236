"""Messages recorded in a learner's browser, as a run that the playground can judge and draw."""

from dataclasses import dataclass, replace

from playground.client.runs import Run
from playground.connection import Caller
from playground.display import diagram
from playground.display.results import BADGES
from playground.exchanges import Exchange, Kind, Message, Party, Request, header
from playground.exercises.reports import Recorded
from playground.jsontext import dig_object, loads_or_none
from playground.setups import Setup

MAX_ROWS = 120
OPENINGS = ("server/discover", "initialize")


@dataclass
class Traffic(Run):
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
    def badge(self) -> tuple[str, str]:
        assert self.verdict
        return BADGES[self.verdict.kind]

    @property
    def rows(self) -> list[diagram.Row]:
        log = self.log[:MAX_ROWS]
        hosts = {header(exchange.sent.headers, "Host") for exchange in self.exchanges}
        rows = diagram.rows(self, log)
        for row, message in zip(rows, log, strict=True):
            row.is_open = row.is_open and self.has_one_request
            if len(hosts) > 1 and message.kind == Kind.REQUEST:
                row.title += f" at {header(message.exchange.sent.headers, 'Host')}"
        if left_out := len(self.log) - len(log):
            rows.append(diagram.Row(Kind.NOTE, f"{left_out:,} more messages are not shown."))
        return rows


def traffic_of(records: list[Recorded], has_one_request: bool = False) -> Traffic | None:
    if not records:
        return None
    run = Traffic(Caller("http://localhost", ""), Setup(), has_one_request=has_one_request)
    openings: dict[str, Exchange] = {}
    messages: list[tuple[int, Message]] = []
    for record in records:
        exchange = _exchange(record)
        if exchange.method in OPENINGS and "capabilities" in exchange.result:
            openings[record.host] = exchange
        if opening := openings.get(record.host):
            exchange.advertised = dig_object(opening.result, "capabilities", "extensions")
            exchange.handshake = opening if opening.method == "initialize" else None
            run.advertised = exchange.advertised
        run.exchanges.append(exchange)
        messages += _messages(exchange, record)
    run.log = [message for _, message in sorted(messages, key=lambda pair: pair[0])]
    chosen = [exchange for exchange in run.exchanges if not _is_routine(exchange)]
    for exchange in chosen or run.exchanges[:1]:
        _conclude(run, exchange)
    return run


def _conclude(run: Traffic, exchange: Exchange) -> None:
    # Only an opening has keys to mark for a later verdict, and there may be many others.
    view = replace(run, exchanges=run.exchanges[:2])
    view.conclude(exchange)
    run.verdict, run.explanation = view.verdict, view.explanation


def _is_routine(exchange: Exchange) -> bool:
    """Whether the client sent it only to open or close the conversation."""
    if exchange.method == "initialize" and not exchange.succeeded:
        return True  # what the client tries after discovery has failed
    if exchange.method in OPENINGS:
        return exchange.succeeded
    in_session = bool(header(exchange.sent.headers, "Mcp-Session-Id"))
    return exchange.method == "notifications/initialized" or (in_session and not exchange.method)


def _exchange(record: Recorded) -> Exchange:
    sent = Request(record.http_method, record.target, record.headers, record.body)
    headers = record.response_headers
    exchange = Exchange(sent, record.status, record.reason, headers, in_sandbox=False)
    for answer in record.answers:
        if answer.is_event:
            exchange.events.append(loads_or_none(answer.data))
        else:
            exchange.response = loads_or_none(answer.data)
    if record.status is None:
        exchange.failure = "No answer came."
    return exchange


def _messages(exchange: Exchange, record: Recorded) -> list[tuple[int, Message]]:
    messages = [(record.order, Message(exchange, Kind.REQUEST, record.body, exchange.request))]
    for index, answer in enumerate(record.answers):
        kind = Kind.EVENT if answer.is_event else Kind.RESPONSE
        value = loads_or_none(answer.data)
        message = Message(exchange, kind, answer.text, value, index == 0, answer.milliseconds)
        messages.append((answer.order, message))
    return messages
