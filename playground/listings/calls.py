"""A request in an SDK's terms, if it is one that an SDK would send."""

from dataclasses import dataclass
from typing import Any

from playground.catalogue import HEADER_ARGUMENTS
from playground.client import requests
from playground.exchanges import Exchange
from playground.jsontext import dig_object, dig_text
from playground.protocol import CAPABILITIES_KEY, CLIENT_INFO_KEY, VERSION_KEY, identifier_fault
from playground.setups import Setup

# The methods that an SDK has a function for, with the parameters that the function takes.
PARAMS = {
    "server/discover": set(),
    "tools/list": set(),
    "prompts/list": set(),
    "resources/list": set(),
    "resources/templates/list": set(),
    "tools/call": {"name", "arguments", "inputResponses", "requestState"},
    "resources/read": {"uri"},
    "prompts/get": {"name", "arguments"},
    "completion/complete": {"ref", "argument"},
    "subscriptions/listen": {"notifications"},
    "skills/list": set(),
    "skills/get": {"uri"},
    "tasks/get": {"taskId"},
    "tasks/update": {"taskId", "inputResponses"},
    "tasks/cancel": {"taskId"},
}


@dataclass(frozen=True)
class Call:
    url: str
    method: str
    params: dict[str, Any]  # without `_meta`
    meta: dict[str, Any]  # without what an SDK adds
    capabilities: dict[str, Any]
    token: str
    in_session: bool
    wants_progress: bool

    @property
    def extensions(self) -> dict[str, Any]:
        return dig_object(self.capabilities, "extensions")

    @property
    def needs_listing(self) -> bool:
        """An SDK learns from the tool's definition which arguments go in headers."""
        return not self.in_session and dig_text(self.params, "name") in HEADER_ARGUMENTS


def call_in(setup: Setup, origin: str) -> Call | None:
    """Read the raw request of a set-up, which the server is known to have understood."""
    sent = Exchange(requests.raw_request(setup))
    in_session = requests.leaves_blank(sent.sent, requests.SESSION)
    params = dict(dig_object(sent.request, "params"))
    meta = dict(dig_object(params, "_meta"))
    params.pop("_meta", None)
    if sent.method not in PARAMS or not params.keys() <= PARAMS[sent.method]:
        return None
    if not _has_usual_headers(sent, in_session):
        return None
    if meta.pop(CLIENT_INFO_KEY, requests.CLIENT_INFO) != requests.CLIENT_INFO:
        return None
    meta.pop(VERSION_KEY, None)
    meta.pop(CAPABILITIES_KEY, None)
    wants_progress = meta.pop("progressToken", None) is not None
    if (meta or wants_progress) and sent.method != "tools/call":
        return None
    capabilities = requests.capabilities_of(setup) if in_session else sent.capabilities
    call = Call(
        url=origin + sent.sent.target,
        method=sent.method,
        params=params,
        meta=meta,
        capabilities=capabilities,
        token=sent.bearer_token,
        in_session=in_session,
        wants_progress=wants_progress,
    )
    return call if _is_ordinary(call) else None


def _has_usual_headers(sent: Exchange, in_session: bool) -> bool:
    usual = requests.usual_headers(sent.request, in_session)
    if sent.bearer_token:
        usual.append(("Authorization", f"Bearer {sent.bearer_token}"))
    return sent.sent.http_method == "POST" and sorted(sent.sent.headers) == sorted(usual)


def _is_ordinary(call: Call) -> bool:
    if any(identifier_fault(identifier) for identifier in call.extensions):
        return False
    if call.method == "subscriptions/listen":
        return list(dig_object(call.params, "notifications")) == ["resourceSubscriptions"]
    return True
