"""Sessions of 2025-11-25 clients. The SDK runs them; this keeps their number in bounds."""

from collections.abc import Awaitable, Callable
from functools import partial

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sandbox.fair_table import FairTable
from sandbox.visitors import address_of

HEADER = "mcp-session-id"
IDLE_SECONDS = 300
MAX_SESSIONS = 300
MAX_INITIALIZE = 8 * 1024  # a session keeps what its `initialize` said

_endings: FairTable[Callable[[], Awaitable[None]]] = FairTable(MAX_SESSIONS, seconds=3600)


def opener(server: StreamableHTTPSessionManager, size: int) -> ASGIApp:
    """An app that answers `initialize`, then ends any session that must make room."""
    if size > MAX_INITIALIZE:
        raise HTTPException(413, f"initialize is larger than {MAX_INITIALIZE // 1024} KiB.")

    async def open_session(scope: Scope, receive: Receive, send: Send) -> None:
        async def note_session(message: Message) -> None:
            if session := Headers(raw=message.get("headers", [])).get(HEADER):
                ending = partial(_end, server, session, scope.get("user"))
                for end in _endings.put(session, ending, address_of(Request(scope))):
                    await end()
            await send(message)

        await server.handle_request(scope, receive, note_session)

    return open_session


async def _end(server: StreamableHTTPSessionManager, session: str, user: object) -> None:
    """End a session as its client would: DELETE is the only way that the SDK offers."""

    async def receive() -> Message:
        return {"type": "http.request"}

    async def ignore(message: Message) -> None:
        pass

    headers = [(HEADER.encode(), session.encode())]
    scope = {"type": "http", "method": "DELETE", "headers": headers, "user": user}
    await server.handle_request(scope, receive, ignore)
