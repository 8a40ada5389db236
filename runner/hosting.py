"""An exercise's server, as an ASGI application that is called in memory."""

import asyncio
import logging
from collections.abc import AsyncIterator
from importlib import import_module
from typing import Any

import httpx2
from mcp.server import MCPServer, Server

from runner.tracebacks import Unfit

logger = logging.getLogger("server")


def application_in(file: str) -> Any:
    """Return the file's `app`, or else the HTTP application of the last server that it makes."""
    names = vars(import_module(file.removesuffix(".py")))
    servers = [value for value in names.values() if isinstance(value, MCPServer | Server)]
    app = names.get("app")
    if callable(app):
        return app
    if not servers:
        raise Unfit(f'{file} has no server. Make one at the top level: mcp = MCPServer("name")')
    return servers[-1].streamable_http_app()


class Host:
    """Keeps an application running until its loop closes."""

    def __init__(self, file: str) -> None:
        self.app = application_in(file)
        self.state: dict[str, Any] = {}
        self.started: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.tasks = [asyncio.create_task(self._live())]

    async def _live(self) -> None:
        events: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
        events.put_nowait({"type": "lifespan.startup"})

        async def send(message: dict[str, Any]) -> None:
            if message["type"] == "lifespan.startup.complete":
                self.started.set_result(None)

        scope = {"type": "lifespan", "asgi": {"version": "3.0"}, "state": self.state}
        try:
            await self.app(scope, events.get, send)
        except Exception as error:
            if self.started.done():
                raise
            self.started.set_exception(error)
        if not self.started.done():
            self.started.set_result(None)

    async def answer(self, request: httpx2.Request) -> httpx2.Response:
        """Return the response as soon as it has headers. httpx2's own transport waits for all."""
        await asyncio.shield(self.started)
        body = _Body(await request.aread())
        self.tasks.append(asyncio.create_task(self._serve(request, body)))
        start = await body.outgoing.get()
        if start is None:
            return httpx2.Response(500, stream=httpx2.ByteStream(b"Internal Server Error"))
        return httpx2.Response(start["status"], headers=start.get("headers", []), stream=body)

    async def _serve(self, request: httpx2.Request, body: "_Body") -> None:
        url = request.url
        scope = {
            "type": "http",
            "asgi": {"version": "3.0"},
            "http_version": "1.1",
            "method": request.method,
            "scheme": url.scheme,
            "path": url.path,
            "raw_path": url.raw_path.partition(b"?")[0],
            "query_string": url.query,
            "root_path": "",
            "headers": [(name.lower(), value) for name, value in request.headers.raw],
            "server": (url.host, url.port),
            "client": ("127.0.0.1", 50000),
            "state": dict(self.state),
        }
        try:
            await self.app(scope, body.receive, body.outgoing.put)
        except Exception:
            logger.exception("The server failed to answer %s %s", request.method, url.path)
        finally:
            body.outgoing.put_nowait(None)


class _Body(httpx2.AsyncByteStream):
    """Both directions of one request."""

    def __init__(self, sent: bytes) -> None:
        self.unread = [{"type": "http.request", "body": sent}]
        self.outgoing: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()
        self.closed = asyncio.Event()

    async def receive(self) -> dict[str, Any]:
        if self.unread:
            return self.unread.pop()
        await self.closed.wait()
        return {"type": "http.disconnect"}

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while message := await self.outgoing.get():
            yield message.get("body", b"")
            if not message.get("more_body"):
                return

    async def aclose(self) -> None:
        self.closed.set()
