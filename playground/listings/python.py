"""A program that sends a request with the official Python SDK, or else with its HTTP library."""

from django.template.loader import render_to_string

from playground.jsontext import dig, dig_object
from playground.listings import plain_http
from playground.listings.calls import Call
from playground.listings.literals import PYTHON
from playground.setups.setup import Setup

_FIXED = {
    "server/discover": "client.session.discover_result",
    "tools/list": "await client.list_tools()",
    "prompts/list": "await client.list_prompts()",
    "resources/list": "await client.list_resources()",
    "resources/templates/list": "await client.list_resource_templates()",
    "skills/list": "await SkillsClient(client).list_skills()",
}


def can_send(call: Call) -> bool:
    """The SDK has no client for Tasks, and declares a capability only along with its callback."""
    if call.method.startswith("tasks/") or call.may_use_tasks:
        return False
    return call.capabilities.keys() <= {"extensions", "elicitation"}


def with_sdk(call: Call) -> str:
    extensions = [(_write(name), _write(settings, 3)) for name, settings in call.extensions.items()]
    context = {
        "call": call,
        "url": _write(call.url),
        "bearer": _write(f"Bearer {call.token}"),
        "extensions": extensions,
        "elicits": "elicitation" in call.capabilities,
        "elicitation": _write(call.capabilities.get("elicitation")),
        "uris": _write(dig(call.params, "notifications", "resourceSubscriptions")),
        "reference": _reference(call) if call.method == "completion/complete" else "",
        "expression": _expression(call),
    }
    return render_to_string("playground/listings/sdk.py.txt", context)


def with_http(setup: Setup, origin: str) -> str:
    steps = [plain_http.spelled(step, origin, PYTHON) for step in plain_http.steps_of(setup)]
    has_json = any(step["is_json"] for step in steps)
    return render_to_string(
        "playground/listings/http.py.txt", {"steps": steps, "has_json": has_json}
    )


def _write(value: object, depth: int = 4) -> str:
    return PYTHON.write(value, depth)


def _expression(call: Call) -> str:
    params = call.params
    name, uri = _write(params.get("name")), _write(params.get("uri"))
    match call.method:
        case "tools/call":
            return _tool_call(call)
        case "resources/read":
            return _awaited("client.read_resource", uri)
        case "prompts/get":
            return _awaited("client.get_prompt", name, _write(params.get("arguments")))
        case "skills/get":
            return _awaited("SkillsClient(client).get_skill", uri)
        case "completion/complete":
            ref = dig_object(params, "ref")
            key = "name" if "name" in ref else "uri"
            reference = f"{_reference(call)}({key}={_write(ref.get(key))})"
            return _awaited("client.complete", reference, _write(params.get("argument")))
    return _FIXED.get(call.method, "")


def _reference(call: Call) -> str:
    is_prompt = "name" in dig_object(call.params, "ref")
    return "PromptReference" if is_prompt else "ResourceTemplateReference"


def _tool_call(call: Call) -> str:
    params = call.params
    arguments = [_write(params.get("name")), _write(params.get("arguments"))]
    optional = {
        "input_responses": params.get("inputResponses"),
        "request_state": params.get("requestState"),
        "meta": call.meta,
    }
    arguments += [f"{key}={_write(value)}" for key, value in optional.items() if value]
    if call.wants_progress:
        arguments.append("progress_callback=show_progress")
    if "elicitation" in call.capabilities:
        return _awaited("client.session.call_tool", *arguments, "allow_input_required=True")
    return _awaited("client.call_tool", *arguments)


def _awaited(function: str, *arguments: str) -> str:
    line = ", ".join(arguments)
    if len(line) <= 40:
        return f"await {function}({line})"
    margin = PYTHON.indent * 3
    lines = "".join(f"{margin}{PYTHON.indent}{argument},\n" for argument in arguments)
    return f"await {function}(\n{lines}{margin})"
