"""Any request as plain HTTP: for a mistake, for OAuth, and for what an SDK cannot send."""

from typing import Any

from playground.client import requests
from playground.exchanges import Request, combined
from playground.jsontext import dumps, loads_or_none
from playground.listings.literals import Style, Variable
from playground.setups.setup import Setup


def steps_of(setup: Setup) -> list[Request]:
    """Return a set-up's raw request, after the handshake that opens its session if it has one."""
    request = requests.raw_request(setup)
    if not requests.leaves_blank(request, requests.SESSION):
        return [request]
    credentials = [pair for pair in request.headers if pair[0].lower() == "authorization"]
    body = dumps(requests.envelope("initialize", requests.handshake_params(setup), 1))
    initialize = Request("POST", request.target, requests.BASE_HEADERS + credentials, body)
    initialized = requests.initialized_after(initialize)
    if loads_or_none(request.body) == loads_or_none(initialized.body):
        return [initialize, request]
    return [initialize, initialized, request]


def spelled(request: Request, origin: str, style: Style) -> dict[str, Any]:
    """Return the parts of a request as literals."""
    headers = combined(requests.relayable(request.headers))
    for name, value in headers.items():
        if value == requests.SESSION:
            headers[name] = Variable("session")
    message = loads_or_none(request.body)
    # Only if writing it out again loses nothing, such as a key that is there twice.
    is_json = request.body in (dumps(message), dumps(message, indented=True))
    return {
        "method": style.write(request.http_method),
        "url": style.write(origin + request.target),
        "headers": style.write(headers, depth=1),
        "is_ascii": all(value.isascii() for value in headers.values()),
        "is_json": is_json,
        "body": style.write(message if is_json else request.body, depth=1) if request.body else "",
    }
