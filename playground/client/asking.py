"""The request that the learner chose, with what a host does before and after it."""

from collections.abc import Iterator

from playground.catalogue import NEEDS_DEFINITION
from playground.client import apps, opening, requests, skills
from playground.client.runs import Next, Run
from playground.exchanges import Exchange, Message, Outcome
from playground.jsontext import children, dig, dig_object, dig_text
from playground.verdicts import task_in


def ask(run: Run) -> Iterator[Message]:
    """Send the chosen request, and yield it and each answer."""
    setup, params = run.setup, requests.params_of(run.setup)
    tools, entries = [], []
    if setup.method == "tools/call" and setup.name in NEEDS_DEFINITION:
        tools = children(run.call("tools/list", {}).result.get("tools"))
    if setup.method == "resources/read" and skills.can_check(run, dig_text(params, "uri")):
        entries = children(run.call("skills/list", {}).result.get("skills"))
    tool = next((tool for tool in tools if dig(tool, "name") == setup.name), None)
    headers = requests.argument_headers(tool, setup.arguments)
    yield from run.stream(run.prepare(setup.method, params, headers))
    exchange = run.exchanges[-1]
    follow(run, exchange)
    if verdict := skills.verdict_on(exchange, entries):
        run.conclude(exchange, verdict)
    if tool and exchange.verdict and exchange.verdict.kind == Outcome.ACTIVE:
        apps.load(run, exchange, tool, tools)


def ask_raw(run: Run) -> Iterator[Message]:
    """Send the typed request, with the run's token and session where it asks for them."""
    request = requests.filled_in(requests.raw_request(run.setup), run.token, run.session)
    yield from run.stream(request)
    run.conclude(run.exchanges[-1])
    run.next = None
    if request.http_method != "DELETE":
        opening.end_session(run)


def follow(run: Run, exchange: Exchange, polls: int = 0) -> None:
    """Judge an answer, and see whether it leaves something to do."""
    run.conclude(exchange)
    run.next = None
    result, task = exchange.result, task_in(exchange)
    if result.get("resultType") == "input_required":
        asked = dig_object(result, "inputRequests")
        run.wait(Next.INPUT, asked=asked, state=result.get("requestState"))
    elif task.get("status") == "input_required" and "inputRequests" in task:
        run.wait(Next.INPUT, asked=dig_object(task, "inputRequests"), task=task["taskId"])
    elif task.get("status") in ("working", "input_required"):
        # Polling less and less often keeps a long task's diagram short.
        delay = max(task.get("pollIntervalMs") or 0, min(400 * (polls + 1), 4000))
        move = Next.WATCH if run.setup.follow == "listen" else Next.POLL
        run.wait(move, task=task["taskId"], polls=polls, delay=delay)
