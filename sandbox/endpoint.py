"""The front door of `/mcp`: the checks that come before the SDK, and the choice of server."""

import json
from typing import Any

from mcp import MCPError
from mcp.shared.inbound import InboundLadderRejection, classify_inbound_request
from mcp_types import HEADER_MISMATCH, INVALID_REQUEST, PROTOCOL_VERSION_META_KEY
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sandbox import sessions
from sandbox.core import subscriptions
from sandbox.extensions import own
from sandbox.oauth import resource_server
from sandbox.servers import EXTENSIONS, Servers
from sandbox.visitors import origin_of, parse_json, read_body


class Endpoint:
    def __init__(self, servers: Servers, *, protected: bool = False) -> None:
        self.servers = servers
        self.protected = protected

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["headers"] = _combined(scope["headers"])
        request = Request(scope, receive)
        body = b""
        message: dict[str, Any] = {}
        try:
            _check_origin(request)
            body = await read_body(request)
            message = _message_in(body)
            app = await self._admit(request, message, len(body))
        except HTTPException as error:
            app = _error_response(error.status_code, MCPError(error.status_code, error.detail))
        except MCPError as error:
            app = _error_response(400, error)

        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await app(scope, replay, _with_request_id(send, message.get("id")))

    async def _admit(self, request: Request, message: dict[str, Any], size: int) -> ASGIApp:
        if self.protected:
            request.scope["user"] = resource_server.authorize(request, message.get("method"))
        in_session = sessions.HEADER in request.headers
        if request.method != "POST" and not (request.method == "DELETE" and in_session):
            # Also for 2025 clients: their standing GET stream is optional, and would hold a thread.
            return Response(status_code=405, headers={"Allow": "POST"})

        request.state.own = own.read_query(request.query_params, taken=EXTENSIONS)
        server = await self.servers.having(_chosen_extensions(request))
        version = request.headers.get("mcp-protocol-version")
        if not in_session and (version is None or version in HANDSHAKE_PROTOCOL_VERSIONS):
            if message.get("method") == "initialize":
                return sessions.opener(server, size)
            _explain_missing_version(request, message)
        _check_characters(request)
        if message.get("method") == "subscriptions/listen":
            return subscriptions.with_pings(server.handle_request)
        return server.handle_request


def _combined(headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    """Join repeated headers, as the site's web server does, so that both ways in answer alike."""
    values: dict[bytes, list[bytes]] = {}
    for name, value in headers:
        values.setdefault(name, []).append(value)
    return [(name, b",".join(parts)) for name, parts in values.items()]


def _check_origin(request: Request) -> None:
    if request.headers.get("origin", origin_of(request)) != origin_of(request):
        raise HTTPException(403, "Origin is not this site, so the request is refused.")


def _check_characters(request: Request) -> None:
    """The SDK would read such a header as Latin-1, and let it pass if that matched the body."""
    for name, value in request.headers.items():
        if name.startswith("mcp-") and not value.isascii():
            raise MCPError(HEADER_MISMATCH, f"The {name} header holds more than ASCII.")


def _message_in(body: bytes) -> dict[str, Any]:
    """The body as an object. Anything else is left for the SDK to refuse in its own words."""
    try:
        message = parse_json(body)
    except ValueError:
        return {}
    return message if isinstance(message, dict) else {}


def _chosen_extensions(request: Request) -> frozenset[str]:
    if "extensions" not in request.query_params:
        return frozenset(EXTENSIONS)
    names = ",".join(request.query_params.getlist("extensions")).split(",")
    return frozenset(EXTENSIONS).intersection(name.strip() for name in names)


def _explain_missing_version(request: Request, message: dict[str, Any]) -> None:
    """Name the wrong version header on a 2026 request. The SDK would ask for a session instead."""
    match message:
        case {"method": str(), "params": {"_meta": dict(meta)}} if (
            PROTOCOL_VERSION_META_KEY in meta
        ):
            verdict = classify_inbound_request(message, headers=request.headers)
            if isinstance(verdict, InboundLadderRejection):
                raise MCPError(verdict.code, verdict.message, verdict.data)
        case {"method": str()}:
            raise MCPError(
                INVALID_REQUEST,
                "Send MCP-Protocol-Version: 2026-07-28 with the same version in params._meta,"
                " or the Mcp-Session-Id from an earlier initialize.",
            )


def _error_response(status: int, error: MCPError) -> Response:
    details = error.error.model_dump(mode="json", exclude_none=True)
    return JSONResponse({"jsonrpc": "2.0", "error": details}, status)


def _with_request_id(send: Send, request_id: object) -> Send:
    """An error repeats the request's id if that can be read, or has none. The SDK sends null."""
    held: list[Message] = []
    identity = {"id": request_id} if type(request_id) in (int, str) else {}

    async def mend(message: Message) -> None:
        if message.get("status", 0) >= 400 and _is_json(message):
            held.append(message)
            return
        if held and message["body"]:
            error = json.loads(message["body"])["error"]
            answer = JSONResponse({"jsonrpc": "2.0", **identity, "error": error})
            MutableHeaders(scope=held[0])["Content-Length"] = str(len(answer.body))
            message["body"] = answer.body
        if held:
            await send(held.pop())
        await send(message)

    return mend


def _is_json(start: Message) -> bool:
    return Headers(raw=start["headers"]).get("content-type") == "application/json"
