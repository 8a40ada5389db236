"""A request as a program in Python and TypeScript: on an SDK if that can send it, or else HTTP."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from django.template.loader import render_to_string

from playground.client import requests
from playground.exchanges import Exchange, Request, combined, header
from playground.jsontext import dig_object, dig_text, dumps, loads_or_none
from playground.protocol import (
    CAPABILITIES_KEY,
    CLIENT_INFO_KEY,
    LISTEN,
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
    LISTEN: {"notifications"},
    "skills/list": set(),
    "skills/get": {"uri"},
    "tasks/get": {"taskId"},
    "tasks/update": {"taskId", "inputResponses"},
    "tasks/cancel": {"taskId"},
}


class Program(NamedTuple):
    code: str
    uses_sdk: bool


@dataclass(frozen=True)
class Call:
    """A request in an SDK's terms."""

    method: str
    params: dict[str, Any]  # without what an SDK adds to `_meta`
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


def programs_for(setup: Setup, origin: str, understood: bool) -> dict[str, Program]:
    """An SDK is used only for a request that the server `understood`: it sends no other."""
    request = requests.raw_request(setup)
    steps = requests.with_handshake(request, setup)
    call = _call_in(Exchange(request), setup) if understood else None
    url = origin + request.target
    return {"python": _python(call, steps, url), "typescript": _typescript(call, steps, url)}


def _python(call: Call | None, steps: list[Request], url: str) -> Program:
    """The SDK has no client for Tasks, and declares a capability only along with its callback."""
    if (
        not call
        or call.method.startswith("tasks/")
        or call.may_use_tasks
        or call.capabilities.keys() - {"extensions", "elicitation"}
    ):
        return _with_http("py", steps, url)
    params = dict.fromkeys(PARAMS[call.method]) | call.params
    meta = params.pop("_meta", None)
    extensions = list(call.extensions.items())
    return _with_sdk("py", call, url=url, params=params, meta=meta, extensions=extensions)


def _typescript(call: Call | None, steps: list[Request], url: str) -> Program:
    uses_tasks = call and call.may_use_tasks and not call.in_session
    if not call or (call.method.startswith("tasks/") and not uses_tasks):
        return _with_http("ts", [_fetchable(step) for step in steps], url)
    capabilities = dict(call.capabilities)
    if uses_tasks:
        # The client's Tasks extension declares itself, and refuses to be declared twice.
        del capabilities["extensions"]
        if others := {name: call.extensions[name] for name in call.extensions if name != TASKS}:
            capabilities["extensions"] = others
    return _with_sdk("ts", call, url=url, uses_tasks=uses_tasks, capabilities=capabilities)


def _fetchable(request: Request) -> Request:
    """`fetch` would add an `Accept` that allows anything, and refuses a GET with a body."""
    if not header(request.headers, "Accept"):
        request = replace(request, headers=[*request.headers, ("Accept", "")])
    return replace(request, body="") if request.http_method == "GET" else request


def _with_sdk(language: str, call: Call, **context: object) -> Program:
    context |= {"call": call, "method": call.method, "elicits": "elicitation" in call.capabilities}
    return Program(render_to_string(f"playground/listings/sdk.{language}.txt", context), True)


def _with_http(language: str, steps: list[Request], url: str) -> Program:
    context = {"url": url, "steps": [_spelled(step) for step in steps]}
    return Program(render_to_string(f"playground/listings/http.{language}.txt", context), False)


def _spelled(request: Request) -> dict[str, Any]:
    message = loads_or_none(request.body)
    return {
        "request": request,
        "headers": list(combined(request.headers).items()),
        "message": message,
        # Only if writing it out again loses nothing, such as a key that is there twice.
        "is_json": request.body in (dumps(message), dumps(message, indented=True)),
    }


def _call_in(exchange: Exchange, setup: Setup) -> Call | None:
    """Return nothing for a request that an SDK would not send as it is."""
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
    listens_for = list(dig_object(params, "notifications"))
    if exchange.method == LISTEN and listens_for != ["resourceSubscriptions"]:
        return None
    capabilities = setup.all_capabilities if in_session else exchange.capabilities
    if any(identifier_fault(name) for name in dig_object(capabilities, "extensions")):
        return None
    if meta:
        params["_meta"] = meta
    token = exchange.bearer_token
    return Call(exchange.method, params, capabilities, token, in_session, wants_progress)


def _has_usual_headers(exchange: Exchange, in_session: bool) -> bool:
    usual = requests.usual_headers(exchange.request, requests.SESSION if in_session else "")
    if exchange.bearer_token:
        usual.append(("Authorization", f"Bearer {exchange.bearer_token}"))
    return exchange.sent.http_method == "POST" and sorted(exchange.sent.headers) == sorted(usual)
