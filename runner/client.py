"""Sending one request to an exercise's server, with the SDK's own client."""

from typing import Any

import anyio
import httpx2
from mcp import Client, MCPError
from mcp.client import advertise
from mcp.client.streamable_http import streamable_http_client
from mcp_types import ElicitResult, Request
from pydantic import TypeAdapter

from runner.network import Exchange
from runner.tracebacks import Unfit, innermost

LISTEN_SECONDS = 0.5
_ANY_RESULT: TypeAdapter[Any] = TypeAdapter(dict[str, Any])


class _AnyRequest(Request[dict[str, Any], str]):
    pass


class _TaskRequest(_AnyRequest):
    name_param = "taskId"


async def send(address: str, request: dict[str, Any], exchanges: list[Exchange]) -> None:
    """What comes of it is in `exchanges`. An answer that the client dislikes is still an answer."""
    try:
        async with (
            httpx2.AsyncClient(headers=request["headers"], trust_env=False) as http,
            _client(address, request, http) as client,
        ):
            await _ask(client, request["method"], request["params"])
    except Exception as wrapped:
        error = innermost(wrapped)
        if not exchanges:
            raise Unfit(f"The client would not send this request: {error}") from None
        if not isinstance(error, MCPError):
            print(f"The client gave up: {error}")


def _client(address: str, request: dict[str, Any], http: httpx2.AsyncClient) -> Client:
    async def answer(context: object, params: object) -> ElicitResult:
        return ElicitResult(**request["reply"])

    return Client(
        streamable_http_client(address, http_client=http),
        mode="legacy" if request["legacy"] else "auto",
        extensions=[advertise(name, settings) for name, settings in request["extensions"].items()],
        elicitation_callback=answer if request["reply"] else None,
        validate_tool_results=False,
        cache=None,
    )


async def _ask(client: Client, method: str, params: dict[str, Any]) -> None:
    # These three know how to answer a server that asks for input.
    meta = params.get("_meta")
    if method == "tools/call" and "name" in params:
        await client.call_tool(params["name"], params.get("arguments"), meta=meta)
    elif method == "prompts/get" and "name" in params:
        await client.get_prompt(params["name"], params.get("arguments"), meta=meta)
    elif method == "resources/read" and "uri" in params:
        await client.read_resource(params["uri"], meta=meta)
    elif method != "server/discover":  # connecting has sent that
        kind = _TaskRequest if method.startswith("tasks/") and "taskId" in params else _AnyRequest
        with anyio.move_on_after(LISTEN_SECONDS if method == "subscriptions/listen" else None):
            await client.session.send_request(kind(method=method, params=params), _ANY_RESULT)
