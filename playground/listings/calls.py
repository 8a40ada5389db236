"""A request in an SDK's terms, if it is one that an SDK would send."""

from dataclasses import dataclass
from typing import Any

from playground.client import requests
from playground.exchanges import Exchange
from playground.jsontext import dig_object, dig_text
from playground.protocol import (
    CAPABILITIES_KEY,
    CLIENT_INFO_KEY,
    TASKS,
    VERSION_KEY,
    identifier_fault,
)
from playground.setups.catalogue import HEADER_ARGUMENTS, extension_for
from playground.setups.setup import Setup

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
    def may_use_tasks(self) -> bool:
        extension = extension_for(self.method, dig_text(self.params, "name"))
        return extension == TASKS and TASKS in self.extensions

    @property
    def needs_listing(self) -> bool:
        """An SDK learns from the tool's definition which arguments go in headers."""
        return not self.in_session and dig_text(self.params, "name") in HEADER_ARGUMENTS


def call_in(setup: Setup, origin: str) -> Call | None:
    """Read the raw request of a set-up, which the server is known to have understood."""
    exchange = Exchange(requests.raw_request(setup))
    in_session = requests.leaves_blank(exchange.sent, requests.SESSION)
    params = dict(dig_object(exchange.request, "params"))
    meta = dict(dig_object(params, "_meta"))
    params.pop("_meta", None)
    if exchange.method not in PARAMS or not params.keys() <= PARAMS[exchange.method]:
        return None
    if not _has_usual_headers(exchange, in_session):
        return None
    if meta.pop(CLIENT_INFO_KEY, requests.CLIENT_INFO) != requests.CLIENT_INFO:
        return None
    meta.pop(VERSION_KEY, None)
    meta.pop(CAPABILITIES_KEY, None)
    wants_progress = meta.pop("progressToken", None) is not None
    if (meta or wants_progress) and exchange.method != "tools/call":
        return None
    capabilities = requests.capabilities_of(setup) if in_session else exchange.capabilities
    call = Call(
        url=origin + exchange.sent.target,
        method=exchange.method,
        params=params,
        meta=meta,
        capabilities=capabilities,
        token=exchange.bearer_token,
        in_session=in_session,
        wants_progress=wants_progress,
    )
    return call if _is_ordinary(call) else None


def _has_usual_headers(exchange: Exchange, in_session: bool) -> bool:
    usual = requests.usual_headers(exchange.request, in_session)
    if exchange.bearer_token:
        usual.append(("Authorization", f"Bearer {exchange.bearer_token}"))
    return exchange.sent.http_method == "POST" and sorted(exchange.sent.headers) == sorted(usual)


def _is_ordinary(call: Call) -> bool:
    if any(identifier_fault(identifier) for identifier in call.extensions):
        return False
    if call.method == "subscriptions/listen":
        return list(dig_object(call.params, "notifications")) == ["resourceSubscriptions"]
    return True
