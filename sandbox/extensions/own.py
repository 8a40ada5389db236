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

from sandbox.extensions.locale import Locale
from sandbox.negotiation import client_settings, declared_extensions
from sandbox.visitors import parse_json

OFFICIAL_PREFIX = "io.modelcontextprotocol/"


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
        return _without_own(ctx)
    if own.required:
        require_client_extension(ctx.request_context, own.identifier)
    declared = client_settings(ctx, own.identifier)
    state = "is not declared by the client, so this is core behaviour"
    if declared is not None:
        state = "is active: both sides declared it"
    return _report(f"{own.identifier} {state}.", own.identifier, own.settings, declared)


def _without_own(ctx: Context) -> CallToolResult:
    """Fall back to core for a client that has an extension of its own."""
    for identifier, settings in declared_extensions(ctx).items():
        if identifier != Locale.identifier and not identifier.startswith(OFFICIAL_PREFIX):
            text = f"{identifier} is not on this server, so this is core behaviour."
            return _report(text, identifier, server=None, client=settings)
    raise ToolError(
        "This server has no extension of yours. Give it one in the playground, or add"
        " ?own=com.acme/trace to its URL."
    )


def _report(
    text: str, identifier: str, server: dict[str, Any] | None, client: dict[str, Any] | None
) -> CallToolResult:
    return CallToolResult(
        content=[TextContent(text=text)],
        structured_content={
            "identifier": identifier,
            "active": server is not None and client is not None,
            "serverSettings": server,
            "clientSettings": client,
        },
    )
