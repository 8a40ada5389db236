"""JSON code blocks that are MCP messages, checked against the SDK's types."""

import json
from difflib import get_close_matches
from typing import Any

from markup.document import Code, Problem

CURRENT, PREVIOUS = "2026-07-28", "2025-11-25"
# A result does not name its method, but the key that it must have does.
RESULT_KEYS = {
    "supportedVersions": "server/discover",
    "protocolVersion": "initialize",
    "tools": "tools/list",
    "prompts": "prompts/list",
    "resources": "resources/list",
    "resourceTemplates": "resources/templates/list",
    "contents": "resources/read",
    "messages": "prompts/get",
    "completion": "completion/complete",
    "content": "tools/call",
    "inputRequests": "tools/call",
}


def check_messages(blocks: list[Code]) -> list[Problem]:
    """A block fenced as `json invalid` is wrong on purpose, and one with `...` is an excerpt."""
    problems = []
    for block in blocks:
        words = block.info.lower().split()
        if words[:1] != ["json"] or "invalid" in words or '"jsonrpc"' not in block.text:
            continue
        try:
            faults = [(0, fault) for message in _read(block.text) if (fault := _fault(message))]
        except json.JSONDecodeError as error:
            excerpt = any(mark in block.text for mark in ("...", "…"))
            faults = [] if excerpt else [(error.lineno, f"it is not JSON ({error.msg})")]
        except (RecursionError, ValueError):
            faults = [(0, "it is too deep or has too long a number")]
        for offset, fault in faults:
            advice = "If that is on purpose, write `json invalid` after the fence."
            message = f"This is not a valid MCP message: {fault}. {advice}"
            problems.append(Problem(block.line + offset, message, error=False))
    return problems


def _read(text: str) -> list[dict[str, Any]]:
    """A block may show several messages, one after another."""
    values, position = [], 0
    while rest := len(text[position:].lstrip()):
        value, position = json.JSONDecoder().raw_decode(text, len(text) - rest)
        values.append(value)
    return [value for value in values if isinstance(value, dict) and "jsonrpc" in value]


def _fault(message: dict[str, Any]) -> str:
    # The SDK's types take long to load, and most courses have no use for them.
    from mcp_types import jsonrpc
    from pydantic import ValidationError

    try:
        if "method" in message:
            kind = jsonrpc.JSONRPCRequest if "id" in message else jsonrpc.JSONRPCNotification
            kind.model_validate(message)
            return _check_call(message)
        if "error" in message:
            jsonrpc.JSONRPCError.model_validate({"id": None} | message)
            return "it has both `result` and `error`" if "result" in message else ""
        jsonrpc.JSONRPCResponse.model_validate(message)
        _check_result(message["result"])
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"] if not str(part)[:1].isupper())
        return f"`{place}`: {first['msg'].lower()}"
    return ""


def _check_call(message: dict[str, Any]) -> str:
    """Methods that the SDK does not have belong to extensions, unless they look like a slip."""
    from mcp_types import methods

    requests = {**methods.CLIENT_REQUESTS, **methods.SERVER_REQUESTS}
    notifications = {**methods.CLIENT_NOTIFICATIONS, **methods.SERVER_NOTIFICATIONS}
    method, models = message["method"], requests if "id" in message else notifications
    if model := models.get((method, CURRENT)) or models.get((method, PREVIOUS)):
        model.model_validate(message, by_name=False)
        return ""
    known = {name for name, _ in requests | notifications}
    if method in known:
        return f"`{method}` " + ("takes no `id`" if "id" in message else "needs an `id`")
    near = get_close_matches(method[:100], known, 1, 0.9)
    return f"there is no method `{method}`, but there is `{near[0]}`" if near else ""


def _check_result(result: dict[str, Any]) -> None:
    from mcp_types import methods

    method = next((method for key, method in RESULT_KEYS.items() if key in result), None)
    if method and "taskId" not in result and "action" not in result and "model" not in result:
        version = PREVIOUS if method == "initialize" else CURRENT
        methods.validate_server_result(method, version, result)
