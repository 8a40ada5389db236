"""What the client does when "Send" is pressed, and each time that a waiting run goes on."""

from collections.abc import Iterator, Mapping
from typing import Any

from playground.client import apps, elicitation, handshake, requests, skills
from playground.client.runs import Next, Run
from playground.exchanges import Exchange, Kind, Message, Outcome, Verdict
from playground.jsontext import children, dig, dig_object, dig_text, loads_or_none
from playground.protocol import APPS, LISTEN, OLD_VERSION, VERSION
from playground.setups.catalogue import NEEDS_DEFINITION, extension_for
from playground.verdicts.answers import task_in

_UNREMARKABLE = (Outcome.CORE, Outcome.ACTIVE, Outcome.UNUSED, Outcome.FALLBACK, Outcome.AUTHORIZED)


def start(run: Run) -> None:
    """Go as far as the run can without waiting for a stream, a task, an app or the learner."""
    setup = run.setup
    if setup.raw:
        _send_raw(run)
    elif setup.version == OLD_VERSION:
        _send_in_session(run)
    elif setup.version == "both":
        _compare(run)
    else:
        _send_stateless(run)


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


def _send_raw(run: Run) -> None:
    request = requests.raw_request(run.setup)
    if requests.leaves_blank(request, requests.SESSION):
        last = handshake.initialize(run)
        if not run.session:
            run.conclude(last)
            return
        handshake.finish(run)
    elif requests.leaves_blank(request, requests.TOKEN) and run.setup.gets_token:
        last = handshake.discover(run)
        if not run.token and not last.succeeded:
            run.conclude(last)
            return
    message = loads_or_none(request.body)
    if requests.is_live(dig_text(message, "method"), dig(message, "params")):
        run.wait(Next.STREAM)
    else:
        list(_ask_raw(run))


def _send_stateless(run: Run) -> None:
    setup, discovery = run.setup, handshake.discover(run)
    if not handshake.agree(run, discovery):
        return
    if setup.method == "server/discover":
        run.conclude(discovery)
    elif setup.listen or requests.is_live(setup.method, setup.params):
        # The lifelines are drawn now, before it is known whether the app will load.
        agreed = APPS in setup.client and APPS in (run.advertised or ())
        run.expects_app = agreed and extension_for(setup.method, setup.name) == APPS
        run.wait(Next.STREAM)
    else:
        list(_ask(run))


def _send_in_session(run: Run) -> None:
    """Make the request as a 2025-11-25 client would. An app keeps the session open."""
    if handshake.agree(run, handshake.initialize(run)):
        handshake.finish(run)
        list(_ask(run))
    if run.next is None:
        handshake.end_session(run)
    for exchange in run.exchanges:
        exchange.marks += ("mcp-session-id",)


def _compare(run: Run) -> None:
    """Send in a session, forget all that came of it but the log, and send without one."""
    _send_in_session(run)
    handshake.end_session(run)
    then, old_count = run.verdict, len(run.exchanges)
    run.advertised = run.verdict = run.explanation = run.app = run.next = None
    run.last_id = 0
    _send_stateless(run)
    now = run.exchanges[-1].verdict
    if then and now and then.kind == now.kind == Outcome.CORE:
        sentence = (
            f"Under {OLD_VERSION} this took {old_count} requests tied to one session; under "
            f"{VERSION} it took {len(run.exchanges) - old_count}, and each stands alone."
        )
        run.verdict = Verdict(Outcome.CORE, sentence)


def _ask(run: Run) -> Iterator[Message]:
    """Send the chosen request, and yield it and each answer."""
    setup, params = run.setup, run.setup.params
    tools, entries = [], []
    if setup.method == "tools/call" and setup.name in NEEDS_DEFINITION:
        tools = children(run.call("tools/list", {}).result.get("tools"))
    if setup.method == "resources/read" and skills.can_check(run, dig_text(params, "uri")):
        entries = children(run.call("skills/list", {}).result.get("skills"))
    tool = next((tool for tool in tools if dig(tool, "name") == setup.name), None)
    yield from run.stream(run.prepare(setup.method, params))
    exchange = run.exchanges[-1]
    _follow(run, exchange)
    if verdict := skills.verdict_on(exchange, entries):
        run.conclude(exchange, verdict)
    if tool and exchange.verdict and exchange.verdict.kind == Outcome.ACTIVE:
        apps.load(run, exchange, tool, tools)


def _ask_raw(run: Run) -> Iterator[Message]:
    """Send the typed request, with the run's token and session where it asks for them."""
    request = requests.filled_in(requests.raw_request(run.setup), run.token, run.session)
    yield from run.stream(request)
    run.conclude(run.exchanges[-1])
    run.next = None
    if request.http_method != "DELETE":
        handshake.end_session(run)


def _follow(run: Run, exchange: Exchange, polls: int = 0) -> None:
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


def _stream(run: Run) -> Iterator[Message]:
    setup = run.setup
    if setup.raw:
        yield from _ask_raw(run)
    elif setup.listen and setup.method != LISTEN:
        yield from _ask_while_listening(run)
    else:
        yield from _ask(run)


def _ask_while_listening(run: Run) -> Iterator[Message]:
    run.next = None
    for message in run.stream(run.prepare(LISTEN, {"notifications": run.setup.listen})):
        yield message
        if message.kind == Kind.EVENT and message.with_headers:
            yield from _ask(run)
    # The stream's verdict must not hide a failure or a check that the request led to.
    if run.verdict is None or (run.next is None and run.verdict.kind in _UNREMARKABLE):
        run.conclude(run.exchanges[-1])


def _poll(run: Run) -> None:
    exchange = run.call("tasks/get", {"taskId": run.held["task"]})
    _follow(run, exchange, polls=run.held.get("polls", 0) + 1)


def _watch(run: Run) -> Iterator[Message]:
    request = run.prepare(LISTEN, {"notifications": {"taskIds": [run.held["task"]]}})
    yield from run.stream(request)
    exchange = run.exchanges[-1]
    if exchange.succeeded and not task_in(exchange):
        # A stream leaves out a task that has expired. Only `tasks/get` says so.
        _poll(run)
    else:
        _follow(run, exchange)


def _change_task(run: Run, method: str, params: dict[str, Any]) -> None:
    exchange = run.call(method, {"taskId": run.held["task"], **params})
    if exchange.succeeded:
        _poll(run)
    else:
        _follow(run, exchange)


def _answer(run: Run, responses: dict[str, Any]) -> None:
    answer: dict[str, Any] = {"inputResponses": responses}
    if "task" in run.held:
        _change_task(run, "tasks/update", answer)
        return
    if run.held["state"] is not None:
        answer["requestState"] = run.held["state"]
    _follow(run, run.call(run.setup.method, run.setup.params | answer))
