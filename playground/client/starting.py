"""What the client does when "Send" is pressed, up to the point where it must wait."""

from playground.catalogue import extension_for
from playground.client import asking, opening, requests
from playground.client.runs import Next, Run
from playground.exchanges import Outcome, Verdict
from playground.jsontext import dig, dig_text, loads_or_none
from playground.protocol import APPS, OLD_VERSION, VERSION


def start(run: Run) -> None:
    setup = run.setup
    if setup.raw:
        _send_raw(run)
    elif setup.version == OLD_VERSION:
        _send_in_session(run)
    elif setup.version == "both":
        _compare(run)
    else:
        _send_stateless(run)


def _send_raw(run: Run) -> None:
    request = requests.raw_request(run.setup)
    if requests.leaves_blank(request, requests.SESSION):
        last = opening.initialize(run)
        if not run.session:
            run.conclude(last)
            return
        opening.finish_handshake(run)
    elif requests.leaves_blank(request, requests.TOKEN) and run.setup.gets_token:
        last = opening.discover(run)
        if not run.token and not last.succeeded:
            run.conclude(last)
            return
    message = loads_or_none(request.body)
    if requests.is_live(dig_text(message, "method"), dig(message, "params")):
        run.wait(Next.STREAM)
    else:
        list(asking.ask_raw(run))


def _send_stateless(run: Run) -> None:
    setup, discovery = run.setup, opening.discover(run)
    if not opening.agree(run, discovery):
        return
    if setup.method == "server/discover":
        run.conclude(discovery)
    elif setup.listen or requests.is_live(setup.method, requests.params_of(setup)):
        # The lifelines are drawn now, before it is known whether the app will load.
        agreed = APPS in setup.client and APPS in (run.advertised or ())
        run.expects_app = agreed and extension_for(setup.method, setup.name) == APPS
        run.wait(Next.STREAM)
    else:
        list(asking.ask(run))


def _send_in_session(run: Run) -> None:
    """Make the request as a 2025-11-25 client would. An app keeps the session open."""
    if opening.agree(run, opening.initialize(run)):
        opening.finish_handshake(run)
        list(asking.ask(run))
    if run.next is None:
        opening.end_session(run)
    for exchange in run.exchanges:
        exchange.marks += ("mcp-session-id",)


def _compare(run: Run) -> None:
    _send_in_session(run)
    opening.end_session(run)
    then, old_count = run.verdict, len(run.exchanges)
    run.handshake = run.advertised = run.verdict = run.explanation = run.app = run.next = None
    run.last_id = 0
    _send_stateless(run)
    now = run.exchanges[-1].verdict
    if then and now and then.kind == now.kind == Outcome.CORE:
        sentence = (
            f"Under {OLD_VERSION} this took {old_count} requests tied to one session; under "
            f"{VERSION} it took {len(run.exchanges) - old_count}, and each stands alone."
        )
        run.verdict = Verdict(Outcome.CORE, sentence)
