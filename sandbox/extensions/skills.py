"""`io.modelcontextprotocol/skills`: two skills, and a way to see a digest check fail."""

from pathlib import Path
from typing import Any

from mcp.extensions.skills.server import Skills
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext

library = Skills(Path(__file__).with_name("skill_files"))


async def tamper(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
    """With `?tamper=1`, change one word of each skill file and keep its size."""
    result = await call_next(ctx)
    is_asked = ctx.request is not None and ctx.request.query_params.get("tamper") == "1"
    if is_asked and ctx.method == "resources/read" and isinstance(result, dict):
        for content in result.get("contents", []):
            if content["uri"].startswith("skill://"):
                content["text"] = content["text"].replace("Keep", "Drop", 1)
    return result
