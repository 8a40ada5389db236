"""How a waiting run goes on: streams, polls, answers to the server, and calls from an app."""

from collections.abc import Iterator, Mapping
from typing import Any

from playground.client import apps, elicitation, requests
from playground.client.runs import Next, Run
from playground.client.starting import follow
from playground.exchanges import Kind, Message
from playground.jsontext import loads_or_none
from playground.protocol import LISTEN


def resume(run: Run, form: Mapping[str, Any]) -> Iterator[Message]:
    """Make the run's next move with the learner's form. Yields each message of a stream."""
    if form.get("cancel") and "task" in run.held:
        _change_task(run, "tasks/cancel", {})
    elif run.next == Next.STREAM:
        yield from _stream(run)
    elif run.next == Next.WATCH:
        yield from _watch(run)
    elif run.next == Next.INPUT:
        _answer(run, elicitation.responses(run.held["asked"], form))
    elif run.next == Next.APP:
        apps.pass_on(run, loads_or_none(form.get("message", "")))
    else:
        _poll(run)


def _stream(run: Run) -> Iterator[Message]:
    setup = run.setup
    if setup.raw:
        yield from run.stream(requests.raw_request(setup))
        run.conclude(run.exchanges[-1])
        run.next = None
        return

    def send_request() -> Iterator[Message]:
        yield from run.stream(
            run.prepare(setup.method, requests.params_of(setup), run.held["headers"])
        )
        follow(run, run.exchanges[-1])

    if not setup.listen or setup.method == LISTEN:
        yield from send_request()
        return
    run.next = None
    for message in run.stream(run.prepare(LISTEN, {"notifications": setup.listen})):
        yield message
        if message.kind == Kind.EVENT and message.with_headers:
            yield from send_request()
    if run.verdict is None or (run.next is None and run.exchanges[-2].succeeded):
        run.conclude(run.exchanges[-1])


def _poll(run: Run) -> None:
    follow(run, run.call("tasks/get", {"taskId": run.held["task"]}), run.held.get("polls", 0) + 1)


def _watch(run: Run) -> Iterator[Message]:
    request = run.prepare(LISTEN, {"notifications": {"taskIds": [run.held["task"]]}})
    yield from run.stream(request)
    follow(run, run.exchanges[-1])


def _change_task(run: Run, method: str, params: dict[str, Any]) -> None:
    exchange = run.call(method, {"taskId": run.held["task"], **params})
    if exchange.succeeded:
        _poll(run)
    else:
        follow(run, exchange)


def _answer(run: Run, responses: dict[str, Any]) -> None:
    answer: dict[str, Any] = {"inputResponses": responses}
    if "task" in run.held:
        _change_task(run, "tasks/update", answer)
        return
    if run.held["state"] is not None:
        answer["requestState"] = run.held["state"]
    follow(run, run.call(run.setup.method, requests.params_of(run.setup) | answer))
