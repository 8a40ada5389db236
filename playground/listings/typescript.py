"""A program that sends a request with the official TypeScript client, or else with `fetch`."""

from dataclasses import replace
from typing import Any

from django.template.loader import render_to_string

from playground.exchanges import Request, header
from playground.listings import plain_http
from playground.listings.calls import Call
from playground.listings.literals import TYPESCRIPT
from playground.protocol import TASKS
from playground.setups.setup import Setup

_FIXED = {
    "server/discover": "client.getDiscoverResult()",
    "tools/list": "await client.listTools()",
    "prompts/list": "await client.listPrompts()",
    "resources/list": "await client.listResources()",
    "resources/templates/list": "await client.listResourceTemplates()",
    "skills/list": "await new SkillsClient(client).list()",
}
_WITH_PARAMS = {
    "resources/read": "readResource",
    "prompts/get": "getPrompt",
    "completion/complete": "complete",
}


def can_send(call: Call) -> bool:
    return _uses_tasks(call) or not call.method.startswith("tasks/")


def with_sdk(call: Call) -> str:
    capabilities = _declared_by_hand(call)
    context = {
        "call": call,
        "url": TYPESCRIPT.write(call.url),
        "token": TYPESCRIPT.write(call.token),
        "capabilities": TYPESCRIPT.write(capabilities, 1) if capabilities else "",
        "uses_tasks": _uses_tasks(call),
        "filter": TYPESCRIPT.write(call.params.get("notifications"), 1),
        "expression": _expression(call),
    }
    return render_to_string("playground/listings/sdk.ts.txt", context)


def with_http(setup: Setup, origin: str) -> str:
    requests = map(_fetchable, plain_http.steps_of(setup))
    steps = [plain_http.spelled(request, origin, TYPESCRIPT) for request in requests]
    return render_to_string("playground/listings/http.ts.txt", {"steps": steps})


def _fetchable(request: Request) -> Request:
    """`fetch` would add an `Accept` that allows anything, and refuses a GET with a body."""
    if not header(request.headers, "Accept"):
        request = replace(request, headers=[*request.headers, ("Accept", "")])
    return replace(request, body="") if request.http_method == "GET" else request


def _uses_tasks(call: Call) -> bool:
    return call.may_use_tasks and not call.in_session


def _declared_by_hand(call: Call) -> dict[str, Any]:
    """The client's Tasks extension declares itself, and refuses to be declared twice."""
    if not _uses_tasks(call):
        return call.capabilities
    core = {key: value for key, value in call.capabilities.items() if key != "extensions"}
    others = {name: settings for name, settings in call.extensions.items() if name != TASKS}
    return core | {"extensions": others} if others else core


def _expression(call: Call) -> str:
    params = TYPESCRIPT.write(call.params | ({"_meta": call.meta} if call.meta else {}), 1)
    task = TYPESCRIPT.write(call.params.get("taskId"))
    match call.method:
        case "tools/call":
            caller = "tasks" if _uses_tasks(call) else "client"
            return f"await {caller}.callTool({params}{_options(call)})"
        case "skills/get":
            return f"await new SkillsClient(client).get({TYPESCRIPT.write(call.params.get('uri'))})"
        case "tasks/get":
            return f"await tasks.get({task})"
        case "tasks/cancel":
            return f"await tasks.cancel({task})"
        case "tasks/update":
            answers = TYPESCRIPT.write(call.params.get("inputResponses"), 1)
            return f"await tasks.update({task}, {answers})"
    if call.method in _WITH_PARAMS:
        return f"await client.{_WITH_PARAMS[call.method]}({params})"
    return _FIXED.get(call.method, "")


def _options(call: Call) -> str:
    options = []
    if call.wants_progress:
        options.append("onprogress: console.log")
    if "elicitation" in call.capabilities and not _uses_tasks(call):
        options.append("allowInputRequired: true")
    return f", {{ {', '.join(options)} }}" if options else ""
