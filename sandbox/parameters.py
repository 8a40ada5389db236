"""-32602 where the specification asks for it, and the SDK would answer otherwise."""

from typing import Any

from mcp import MCPError
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import MCPServer
from mcp_types import INVALID_PARAMS, Prompt

Request = ServerRequestContext[Any, Any]

PAGED_METHODS = {
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
    "resources/directory/read",
    "skills/list",
}


async def refuse_cursor(ctx: Request, call_next: CallNext) -> HandlerResult:
    """Every list fits on one page, so no cursor was ever given out."""
    result = await call_next(ctx)
    if ctx.method in PAGED_METHODS and (ctx.params or {}).get("cursor") is not None:
        raise MCPError(INVALID_PARAMS, "Invalid cursor: this server did not give it out.")
    return result


class RefuseUnknownNames:
    """The SDK would give `isError` for a tool, -32603 for an argument, or an empty completion."""

    def __init__(self, server: MCPServer) -> None:
        self.server = server

    async def __call__(self, ctx: Request, call_next: CallNext) -> HandlerResult:
        match ctx.method, ctx.params:
            case "prompts/get", {"name": str(name), "arguments": dict(arguments)}:
                await self._check_arguments(name, arguments)
            case "completion/complete", {"ref": {"type": "ref/prompt", "name": str(name)}}:
                await self._find_prompt(name)
            case "completion/complete", {"ref": {"type": "ref/resource", "uri": str(uri)}}:
                await self._check_resource(uri)
        result = await call_next(ctx)
        # Afterwards, so that a call that works does not pay for a listing.
        if ctx.method == "tools/call" and isinstance(result, dict) and result.get("isError"):
            await self._check_tool((ctx.params or {})["name"])
        return result

    async def _check_tool(self, name: str) -> None:
        if all(tool.name != name for tool in await self.server.list_tools()):
            raise MCPError(INVALID_PARAMS, f"Unknown tool: {name}")

    async def _find_prompt(self, name: str) -> Prompt:
        for prompt in await self.server.list_prompts():
            if prompt.name == name:
                return prompt
        raise MCPError(INVALID_PARAMS, f"Unknown prompt: {name}")

    async def _check_arguments(self, name: str, arguments: dict[str, Any]) -> None:
        prompt = await self._find_prompt(name)
        known = {argument.name for argument in prompt.arguments or []}
        if unknown := sorted(arguments.keys() - known):
            raise MCPError(INVALID_PARAMS, f"Unknown argument of {name}: {unknown[0]}")

    async def _check_resource(self, uri: str) -> None:
        templates = [each.uri_template for each in await self.server.list_resource_templates()]
        resources = [each.uri for each in await self.server.list_resources()]
        if uri not in [*templates, *resources]:
            raise MCPError(INVALID_PARAMS, f"Unknown resource template: {uri}")
