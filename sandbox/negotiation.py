"""The SDK never compares what the two sides declare, so each tool asks here."""

from typing import Any

from mcp.server.mcpserver import Context
from mcp_types.version import MODERN_PROTOCOL_VERSIONS


def declared_extensions(ctx: Context) -> dict[str, dict[str, Any]]:
    capabilities = ctx.client_capabilities
    return (capabilities.extensions or {}) if capabilities else {}


def client_settings(ctx: Context, identifier: str) -> dict[str, Any] | None:
    """What the client declared for an extension on this request, or None if it did not."""
    return declared_extensions(ctx).get(identifier)


def active_settings(ctx: Context, identifier: str) -> dict[str, Any] | None:
    """The client's settings if the server has the extension too, else None."""
    return client_settings(ctx, identifier) if identifier in ctx.mcp_server.extensions else None


def is_stateless(ctx: Context) -> bool:
    return ctx.protocol_version in MODERN_PROTOCOL_VERSIONS
