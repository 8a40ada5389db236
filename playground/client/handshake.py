"""What comes before the chosen request: discovery or a handshake, and a token if one is needed."""

from collections.abc import Callable

from playground.client import oauth, requests
from playground.client.runs import Run
from playground.exchanges import Exchange, Request, Session, header
from playground.jsontext import dig_object
from playground.verdicts.negotiation import stop_verdict


def discover(run: Run) -> Exchange:
    """Returns the last exchange, which is the discovery unless getting a token failed."""
    return _authorized(run, lambda: run.prepare("server/discover", {}))


def initialize(run: Run) -> Exchange:
    """Open a session as a 2025-11-25 client would. Returns the last exchange."""

    def prepare() -> Request:
        message = requests.initialize_message(run.setup, run.next_id())
        return run.post(message, requests.BASE_HEADERS)

    opening = _authorized(run, prepare)
    run.session = header(opening.response_headers, "Mcp-Session-Id")
    opening.session = Session(run.session, run.setup.all_capabilities)
    return opening


def finish(run: Run) -> None:
    message = requests.INITIALIZED
    run.send(run.post(message, requests.usual_headers(message, run.session)))


def end_session(run: Run) -> None:
    if run.session:
        headers = requests.session_headers(run.session) + run.credentials
        run.send(Request("DELETE", run.setup.target, headers))
        run.session = ""


def agree(run: Run, opening: Exchange) -> bool:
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


def _authorized(run: Run, prepare: Callable[[], Request]) -> Exchange:
    """Send a first request, and again with a token after a 401. Returns the last exchange."""
    exchange = run.send(prepare())
    if exchange.status != 401 or not run.setup.gets_token:
        return exchange
    try:
        run.token = oauth.get_token(run, exchange)
    except oauth.Stopped:
        return run.exchanges[-1]
    return run.send(prepare())
