"""Prompts, and completion for their arguments and for the planets."""

from mcp.server.mcpserver import MCPServer
from mcp_types import (
    Completion,
    CompletionArgument,
    CompletionContext,
    PromptReference,
    ResourceTemplateReference,
)

from sandbox.core.resources import PLANET, RADIUS_KM

TOPICS = ["elicitation", "extensions", "prompts", "resources", "tasks", "tools", "transports"]
SUGGESTIONS = {
    ("explain", "topic"): TOPICS,
    ("explain", "level"): ["beginner", "expert"],
    (PLANET, "name"): sorted(RADIUS_KM),
}


async def explain(topic: str, level: str = "beginner") -> str:
    """Ask for an explanation of an MCP topic."""
    return f"Explain {topic} in the Model Context Protocol at {level} level, with one example."


async def review_code(code: str) -> str:
    """Ask for a review of some code."""
    return f"Review this code. Name the most serious fault first.\n\n{code}"


async def complete(
    ref: PromptReference | ResourceTemplateReference,
    argument: CompletionArgument,
    context: CompletionContext | None,
) -> Completion:
    owner = ref.name if isinstance(ref, PromptReference) else ref.uri
    known = SUGGESTIONS.get((owner, argument.name), [])
    values = [value for value in known if value.startswith(argument.value.lower())]
    return Completion(values=values, total=len(values), has_more=False)


def add_to(server: MCPServer) -> None:
    server.prompt()(explain)
    server.prompt()(review_code)
    server.completion()(complete)
