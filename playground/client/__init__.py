"""The MCP client. "Send" starts a run, which may wait and be resumed by a later request."""
