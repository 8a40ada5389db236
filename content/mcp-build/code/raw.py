"""Sends one request without the SDK's client, so that its headers can be chosen."""

import httpx2


async def post(method, params=None, port=8000, **headers):
    params = params or {}
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
    }
    headers |= {
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": "2026-07-28",
        "Mcp-Method": method,
    }
    if "name" in params:
        headers["Mcp-Name"] = params["name"]
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params | {"_meta": meta}}
    async with httpx2.AsyncClient(trust_env=False) as http:
        return await http.post(f"http://localhost:{port}/mcp", json=body, headers=headers)
