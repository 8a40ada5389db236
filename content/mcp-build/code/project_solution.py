from typing import Annotated, Literal

from mcp import MCPError
from mcp.extensions.skills.server import SkillDefinition, Skills
from mcp.server import MCPServer
from mcp.server.extension import Extension, MethodBinding
from mcp.server.mcpserver import (
    Context,
    Elicit,
    ElicitationResult,
    Resolve,
    require_client_extension,
)
from mcp.server.mcpserver.exceptions import ResourceNotFoundError, ToolError
from mcp.types import CallToolResult, RequestParams, TextContent, ToolAnnotations
from pydantic import BaseModel

from store import Ticket, asides, tickets

ASIDES = "com.example/asides-v2"


class ListParams(RequestParams):
    ticket_id: int


class Asides(Extension):
    identifier = ASIDES

    def methods(self):
        return [MethodBinding(f"{ASIDES}/list", ListParams, self.list_asides)]

    async def list_asides(self, ctx, params):
        require_client_extension(ctx, ASIDES)
        if params.ticket_id not in asides:
            raise MCPError(-32602, f"There is no ticket {params.ticket_id}.")
        return {"items": asides[params.ticket_id]}


triage = SkillDefinition(
    name="triage",
    description="Choose a ticket's priority. Use when a new ticket comes in.",
    instructions="Use high if someone cannot work, and low if it can wait.",
)
mcp = MCPServer(
    "helpdesk", version="1.0.0", extensions=[Asides(), Skills(triage)]
)


def find(ticket_id: int) -> Ticket:
    if ticket_id not in tickets:
        raise ToolError(f"There is no ticket {ticket_id}. Use search_tickets.")
    return tickets[ticket_id]


@mcp.tool(annotations=ToolAnnotations(read_only_hint=True))
def search_tickets(words: str) -> list[Ticket]:
    """Find tickets by their titles."""
    return [t for t in tickets.values() if words.lower() in t.title.lower()]


@mcp.tool()
def set_priority(
    ticket_id: int, priority: Literal["low", "normal", "high"], ctx: Context
) -> CallToolResult:
    """Change a ticket's priority."""
    find(ticket_id).priority = priority
    text = f"Ticket {ticket_id} now has {priority} priority."
    result = CallToolResult(content=[TextContent(text=text)])
    capabilities = ctx.client_capabilities
    declared = (capabilities and capabilities.extensions) or {}
    if ASIDES in declared:
        result.meta = {ASIDES: {"items": asides[ticket_id]}}
    return result


class Resolution(BaseModel):
    text: str


def ask_how(ticket_id: int) -> Elicit[Resolution]:
    return Elicit(f"How was '{find(ticket_id).title}' solved?", Resolution)


@mcp.tool()
def close_ticket(
    ticket_id: int,
    answer: Annotated[ElicitationResult[Resolution], Resolve(ask_how)],
) -> str:
    """Close a ticket, once the user has said how it was solved."""
    ticket = find(ticket_id)
    if answer.action != "accept":
        return f"The user said no, so ticket {ticket_id} is unchanged."
    ticket.resolution = answer.data.text
    ticket.status = "closed"
    return f"Closed ticket {ticket_id}."


@mcp.resource("helpdesk://tickets/{ticket_id}", mime_type="application/json")
def ticket_resource(ticket_id: int) -> str:
    """One ticket."""
    if ticket_id not in tickets:
        raise ResourceNotFoundError(f"There is no ticket {ticket_id}.")
    return tickets[ticket_id].model_dump_json()


@mcp.prompt()
def hand_over() -> str:
    """Write the note for the next shift."""
    titles = [t.title for t in tickets.values() if t.status == "open"]
    return "Write a hand-over note on these tickets:\n" + "\n".join(titles)


if __name__ == "__main__":
    mcp.run("streamable-http", port=8000)
