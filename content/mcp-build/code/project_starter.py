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

mcp = MCPServer("helpdesk")


if __name__ == "__main__":
    mcp.run("streamable-http", port=8000)
