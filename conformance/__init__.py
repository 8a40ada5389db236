"""Outside checks of `/mcp`: the official conformance suite, TypeScript client and Inspector."""
