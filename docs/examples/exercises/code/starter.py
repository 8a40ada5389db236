from mcp.server import MCPServer

mcp = MCPServer("sums")

# Add your tool here.

if __name__ == "__main__":
    mcp.run("streamable-http")
