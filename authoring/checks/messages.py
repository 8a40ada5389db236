"""JSON code blocks that are MCP messages, checked against the SDK's types."""

import json
import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, get_args

from markup.document import Code, Problem

CURRENT, PREVIOUS = "2026-07-28", "2025-11-25"
CURRENT_MARK = re.compile(f'{CURRENT}|"resultType"|"io.modelcontextprotocol/client')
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
    # A lesson is about the current revision once any of its messages shows a mark of that.
    version = CURRENT if any(CURRENT_MARK.search(block.text) for block in blocks) else PREVIOUS
    problems = []
    for block in blocks:
        words = block.info.lower().split()
        if words[:1] != ["json"] or "invalid" in words or '"jsonrpc"' not in block.text:
            continue
        try:
            faults = [
                (0, fault) for message in _read(block.text) if (fault := _fault(message, version))
            ]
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


def _fault(message: dict[str, Any], version: str) -> str:
    # The SDK's types take long to load, and most courses have no use for them.
    from mcp_types import jsonrpc
    from pydantic import ValidationError

    try:
        if "method" in message:
            kind = jsonrpc.JSONRPCRequest if "id" in message else jsonrpc.JSONRPCNotification
            kind.model_validate(message)
            return _check_call(message, version)
        if "error" in message:
            jsonrpc.JSONRPCError.model_validate({"id": None} | message)
            return "it has both `result` and `error`" if "result" in message else ""
        jsonrpc.JSONRPCResponse.model_validate(message)
        _check_result(message["result"], version)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"] if not str(part)[:1].isupper())
        return f"`{place}`: {first['msg'].lower()}"
    return ""


def _check_call(message: dict[str, Any], version: str) -> str:
    """Methods that the SDK does not have belong to extensions, unless they look like a slip."""
    from mcp_types import methods

    requests = {**methods.CLIENT_REQUESTS, **methods.SERVER_REQUESTS}
    notifications = {**methods.CLIENT_NOTIFICATIONS, **methods.SERVER_NOTIFICATIONS}
    method, models = message["method"], requests if "id" in message else notifications
    if model := _model(models, method, version):
        model.model_validate(message, by_name=False)
        return ""
    known = {name for name, _ in requests | notifications}
    if method in known:
        return f"`{method}` " + ("takes no `id`" if "id" in message else "needs an `id`")
    near = get_close_matches(method[:100], known, 1, 0.9)
    return f"there is no method `{method}`, but there is `{near[0]}`" if near else ""


def _check_result(result: dict[str, Any], version: str) -> None:
    from mcp_types import methods

    method = next((method for key, method in RESULT_KEYS.items() if key in result), None)
    # Tasks, elicitation and sampling use some of the same keys.
    if method and not result.keys() & {"taskId", "action", "model"}:
        model = _model(methods.SERVER_RESULTS, method, version)
        complete, *others = get_args(model) or [model]
        asks = others and result.get("resultType") == "input_required"
        (others[-1] if asks else complete).model_validate(result, by_name=False)


def _model(models: Mapping[tuple[str, str], Any], method: str, version: str) -> Any:
    """A method that only the other revision has, such as `initialize`, is judged by that one."""
    return next(filter(None, (models.get((method, v)) for v in (version, CURRENT, PREVIOUS))), None)
