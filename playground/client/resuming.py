"""How a waiting run goes on: streams, polls, answers to the server, and calls from an app."""

from collections.abc import Iterator, Mapping
from typing import Any

from playground.client import apps, elicitation, requests
from playground.client.asking import ask, ask_raw, follow
from playground.client.runs import Next, Run
from playground.exchanges import Kind, Message, Outcome
from playground.jsontext import loads_or_none
from playground.protocol import LISTEN
from playground.verdicts import task_in

_UNREMARKABLE = (Outcome.CORE, Outcome.ACTIVE, Outcome.UNUSED, Outcome.FALLBACK, Outcome.AUTHORIZED)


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
        yield from ask_raw(run)
    elif setup.listen and setup.method != LISTEN:
        yield from _ask_while_listening(run)
    else:
        yield from ask(run)


def _ask_while_listening(run: Run) -> Iterator[Message]:
    run.next = None
    for message in run.stream(run.prepare(LISTEN, {"notifications": run.setup.listen})):
        yield message
        if message.kind == Kind.EVENT and message.with_headers:
            yield from ask(run)
    # The stream's verdict must not hide a failure or a check that the request led to.
    if run.verdict is None or (run.next is None and run.verdict.kind in _UNREMARKABLE):
        run.conclude(run.exchanges[-1])


def _poll(run: Run) -> None:
    follow(run, run.call("tasks/get", {"taskId": run.held["task"]}), run.held.get("polls", 0) + 1)


def _watch(run: Run) -> Iterator[Message]:
    request = run.prepare(LISTEN, {"notifications": {"taskIds": [run.held["task"]]}})
    yield from run.stream(request)
    exchange = run.exchanges[-1]
    if exchange.succeeded and not task_in(exchange):
        # A stream leaves out a task that has expired. Only `tasks/get` says so.
        _poll(run)
    else:
        follow(run, exchange)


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
