"""`com.example/locale`: a third party's extension whose settings change an answer."""

from typing import Any

from mcp.server.extension import Extension
from mcp.server.mcpserver import Context
from mcp_types import CallToolResult

from sandbox.core.tools import Name, text_result
from sandbox.negotiation import active_settings

GREETINGS = {"de": "Hallo", "en": "Hello", "es": "Hola", "fr": "Bonjour"}


class Locale(Extension):
    identifier = "com.example/locale"

    def settings(self) -> dict[str, Any]:
        return {"languages": list(GREETINGS)}


async def greet(ctx: Context, name: Name = "world") -> CallToolResult:
    """Say hello, in the client's language if both sides have com.example/locale."""
    language = (active_settings(ctx, Locale.identifier) or {}).get("language")
    return text_result(f"{GREETINGS.get(str(language), 'Hello')}, {name}!")
