from mcp.server import MCPServer
from mcp.server.extension import Extension
from mcp.server.mcpserver import Context


class Loud(Extension):
    identifier = "com.example/loud"


mcp = MCPServer("mine", extensions=[Loud()])


@mcp.tool()
def say(text: str, ctx: Context) -> str:
    """Say something, loudly if the client has the extension too."""
    capabilities = ctx.client_capabilities
    declared = (capabilities and capabilities.extensions) or {}
    return text.upper() if Loud.identifier in declared else text


if __name__ == "__main__":
    mcp.run("streamable-http")
