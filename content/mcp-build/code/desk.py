from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from store import tickets

mcp = MCPServer("helpdesk", version="1.0.0")


@mcp.tool(annotations=ToolAnnotations(read_only_hint=True))
def search(words: str) -> str:
    """Find tickets by their titles."""
    found = [t for t in tickets.values() if words.lower() in t.title.lower()]
    return "\n".join(f"{t.id}: {t.title}" for t in found) or "No ticket found."


@mcp.tool()
def close_ticket(ticket_id: int) -> str:
    """Close a ticket that has been dealt with."""
    if ticket_id not in tickets:
        raise ToolError(f"There is no ticket {ticket_id}.")
    tickets[ticket_id].status = "closed"
    return f"Closed ticket {ticket_id}."


if __name__ == "__main__":
    mcp.run("streamable-http", port=8000)
