"""The learner's own extension. It lives in the query string, so the server keeps nothing for it."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from mcp import MCPError
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import Context, require_client_extension
from mcp.server.mcpserver.exceptions import ToolError
from mcp.shared.extension import validate_extension_identifier
from mcp_types import INVALID_REQUEST, CallToolResult, TextContent
from pydantic_core import to_json
from starlette.datastructures import QueryParams

from sandbox.negotiation import client_settings
from sandbox.visitors import parse_json


@dataclass(frozen=True)
class OwnExtension:
    identifier: str
    settings: dict[str, Any]
    required: bool


def read_query(query: QueryParams, taken: Container[str]) -> OwnExtension | None:
    if not (identifier := query.get("own")):
        return None
    try:
        validate_extension_identifier(identifier, owner="own")
    except (TypeError, ValueError):
        message = f"own={identifier} is not an identifier. Write prefix/name, as in com.acme/trace."
        raise MCPError(INVALID_REQUEST, message) from None
    if identifier in taken:
        raise MCPError(INVALID_REQUEST, f"own={identifier} is built in. Name it in extensions=.")
    try:
        # Written out again so that NaN, which the parser lets through, becomes null.
        settings = parse_json(query.get("own_settings") or "{}")
        settings = parse_json(to_json(settings, inf_nan_mode="null"))
    except ValueError as error:
        raise MCPError(INVALID_REQUEST, f"own_settings is not JSON: {error}.") from None
    if not isinstance(settings, dict):
        raise MCPError(INVALID_REQUEST, 'own_settings must be an object, such as {"level": 2}.')
    return OwnExtension(identifier, settings, query.get("own_required") in ("1", "true"))


def _own(ctx: ServerRequestContext[Any, Any]) -> OwnExtension | None:
    return ctx.request.state.own if ctx.request else None


async def advertise(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
    result = await call_next(ctx)
    opening = ctx.method in ("server/discover", "initialize")
    if opening and isinstance(result, dict) and (own := _own(ctx)):
        result["capabilities"].setdefault("extensions", {})[own.identifier] = own.settings
    return result


async def use_extension(ctx: Context) -> CallToolResult:
    """Say whether your own extension, given to the server as ?own=ID, is active for this call."""
    own = _own(ctx.request_context)
    if own is None:
        raise ToolError(
            "This server has no extension of yours. Give it one in the playground, or add"
            " ?own=com.acme/trace to its URL."
        )
    if own.required:
        require_client_extension(ctx.request_context, own.identifier)
    declared = client_settings(ctx, own.identifier)
    state = "is not declared by the client, so this is core behaviour"
    if declared is not None:
        state = "is active: both sides declared it"
    return CallToolResult(
        content=[TextContent(text=f"{own.identifier} {state}.")],
        structured_content={
            "identifier": own.identifier,
            "active": declared is not None,
            "serverSettings": own.settings,
            "clientSettings": declared,
        },
    )
