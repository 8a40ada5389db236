"""What the client does when "Send" is pressed, up to the point where it must wait."""

from collections.abc import Callable
from typing import Any

from playground.catalogue import NEEDS_DEFINITION
from playground.client import apps, oauth, requests, skills
from playground.client.runs import Next, Run
from playground.exchanges import Exchange, Outcome, Request, Verdict, header
from playground.jsontext import children, dig, dig_object, dig_text, loads_or_none
from playground.negotiation import stop_verdict
from playground.protocol import OLD_VERSION, VERSION
from playground.verdicts import task_in


def start(run: Run) -> None:
    setup = run.setup
    if setup.raw:
        _send_raw(run)
    elif setup.version == OLD_VERSION:
        _hold_session(run)
    elif setup.version == "both":
        _compare(run)
    elif _discover(run):
        _send_request(run)


def _send_raw(run: Run) -> None:
    request = requests.raw_request(run.setup)
    message = loads_or_none(request.body)
    if requests.is_live(dig_text(message, "method"), dig(message, "params")):
        run.wait(Next.STREAM)
    else:
        run.conclude(run.send(request))


def _discover(run: Run) -> bool:
    """Learn what the server has, getting a token if it wants one. False ends the run."""
    discovery = _authorized(run, lambda: run.prepare("server/discover", {}))
    if not _agree(run, discovery):
        return False
    if run.setup.method == "server/discover":
        run.conclude(discovery)
    return run.verdict is None


def _authorized(run: Run, prepare: Callable[[], Request]) -> Exchange:
    """Send a first request, and again with a token after a 401. Returns the last exchange."""
    exchange = run.send(prepare())
    if exchange.status != 401 or run.setup.auth == "none":
        return exchange
    try:
        run.token = oauth.get_token(run, exchange)
    except oauth.Stopped:
        return run.exchanges[-1]
    return run.send(prepare())


def _agree(run: Run, opening: Exchange) -> bool:
    """Take in the server's capabilities, and say whether the client goes on."""
    if "capabilities" not in opening.result:
        run.conclude(opening)
        return False
    run.advertised = opening.advertised = dig_object(opening.result, "capabilities", "extensions")
    missing = [name for name in run.setup.client if name not in run.advertised]
    if run.setup.client_requires and missing:
        run.conclude(opening, stop_verdict(opening, missing[0]))
        return False
    return True


def _send_request(run: Run) -> None:
    setup, params = run.setup, requests.params_of(run.setup)
    tools = []
    if setup.method == "tools/call" and setup.name in NEEDS_DEFINITION:
        tools = children(run.call("tools/list", {}).result.get("tools"))
    tool = next((tool for tool in tools if dig(tool, "name") == setup.name), None)
    headers = requests.argument_headers(tool, setup.arguments)
    if setup.listen or requests.is_live(setup.method, params):
        run.wait(Next.STREAM, headers=headers)
    elif setup.method == "resources/read" and skills.can_check(run, dig_text(params, "uri")):
        skills.read(run, params)
    else:
        exchange = run.send(run.prepare(setup.method, params, headers))
        follow(run, exchange)
        if tool and exchange.verdict and exchange.verdict.kind == Outcome.ACTIVE:
            apps.load(run, exchange, tool, tools)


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


def _hold_session(run: Run) -> None:
    """Make the request as a 2025-11-25 client would: inside a session."""
    headers = list(requests.BASE_HEADERS)

    def prepare(method: str, params: dict[str, Any]) -> Request:
        return run.post(requests.envelope(method, params, run.next_id()), headers)

    opening = _authorized(run, lambda: prepare("initialize", requests.handshake_params(run.setup)))
    run.handshake = opening.handshake = opening
    session = header(opening.response_headers, "Mcp-Session-Id")
    in_session = [("MCP-Protocol-Version", OLD_VERSION), ("Mcp-Session-Id", session)]
    headers += in_session
    if _agree(run, opening):
        run.send(run.post(requests.envelope("notifications/initialized", {}, None), headers))
        run.conclude(run.send(prepare(run.setup.method, requests.params_of(run.setup))))
    if session:
        run.send(Request("DELETE", run.setup.target, [*in_session, *run.credentials]))
    for exchange in run.exchanges:
        exchange.marks += ("mcp-session-id",)


def _compare(run: Run) -> None:
    _hold_session(run)
    then, old_count = run.verdict, len(run.exchanges)
    run.handshake = run.advertised = run.verdict = None
    run.last_id = 0
    if _discover(run):
        _send_request(run)
    now = run.exchanges[-1].verdict
    if then and now and then.kind == now.kind == Outcome.CORE:
        sentence = (
            f"Under {OLD_VERSION} this took {old_count} requests tied to one session; under "
            f"{VERSION} it took {len(run.exchanges) - old_count}, and each stands alone."
        )
        run.verdict = Verdict(Outcome.CORE, sentence)
