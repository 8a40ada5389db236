"""The network that an exercise has: its own servers on localhost, with each message recorded."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, Self

import anyio
import httpx2
from mcp.server import MCPServer

from runner.hosting import Host
from runner.patching import patched
from runner.wire import data_of, header_pairs, split_events

_POOLING = ("__aenter__", "__aexit__", "aclose")
_order = count()


class Exchange:
    """One HTTP request and its answers. Tests read the attributes, and the site `record`."""

    def __init__(self, request: httpx2.Request) -> None:
        body = request.content.decode(errors="replace")
        self.url = str(request.url)
        self.headers = request.headers
        self.request = _json(body)
        self.status: int | None = None
        self.response: Any = None
        self.events: list[Any] = []
        self._began = time.monotonic()
        self.record: dict[str, Any] = {
            "order": next(_order),
            "http_method": request.method,
            "host": request.url.netloc.decode(),
            "target": request.url.raw_path.decode(),
            "headers": header_pairs(request.headers),
            "body": body,
            "answers": [],
        }

    @property
    def method(self) -> str | None:
        return self.request.get("method") if isinstance(self.request, dict) else None

    @property
    def params(self) -> dict[str, Any]:
        return self.request.get("params", {}) if self.method else {}

    def __repr__(self) -> str:
        name = self.params.get("name") or self.params.get("uri") or ""
        return f"<{' '.join(filter(None, [self.method, name, 'at', self.url]))}>"

    def begin_answer(self, response: httpx2.Response) -> None:
        self.status = response.status_code
        self.record["status"] = response.status_code
        self.record["reason"] = response.reason_phrase
        self.record["response_headers"] = header_pairs(response.headers)

    def add_answer(self, text: str, is_event: bool = False) -> None:
        value = _json(data_of(text) if is_event else text)
        if is_event and isinstance(value, dict) and "method" in value:
            self.events.append(value)
        else:
            self.response = value
        elapsed = round((time.monotonic() - self._began) * 1000)
        answer = {"text": text, "milliseconds": elapsed, "order": next(_order)}
        self.record["answers"].append(answer)


class Network:
    def __init__(self, servers: dict[str, str]) -> None:
        self.files = {int(port): file for port, file in servers.items()}
        self.hosts: dict[int, Host] = {}
        self.exchanges: list[Exchange] = []

    @contextmanager
    def connected(self) -> Iterator[Self]:
        """Lead every request of httpx2, and so of the SDK, here."""

        async def handle(transport: object, request: httpx2.Request) -> httpx2.Response:
            return await self._answer(request)

        # As the base class has them: without a pool of connections, or certificates to load.
        bare = {name: getattr(httpx2.AsyncBaseTransport, name) for name in _POOLING}
        with (
            patched(
                httpx2.AsyncHTTPTransport,
                __init__=lambda *args, **options: None,
                handle_async_request=handle,
                **bare,
            ),
            patched(httpx2.HTTPTransport, __init__=_refuse_to_block),
            patched(anyio, run=lambda main, *args, **options: asyncio.run(main(*args))),
            # The server is already being served.
            patched(MCPServer, run=lambda *args, **options: None),
        ):
            yield self

    def listen(self) -> list[Exchange]:
        self.exchanges = []
        return self.exchanges

    async def start_all(self) -> None:
        for port in self.files:
            await self._host(port).started

    def _host(self, port: int) -> Host:
        if port not in self.hosts:
            self.hosts[port] = Host(self.files[port])
        return self.hosts[port]

    async def _answer(self, request: httpx2.Request) -> httpx2.Response:
        url = request.url
        if url.host not in ("localhost", "127.0.0.1") or url.port not in self.files:
            known = ", ".join(f"http://localhost:{port}" for port in self.files) or "none"
            message = f"{url} cannot be reached. This exercise's servers: {known}."
            raise httpx2.ConnectError(message, request=request)
        await request.aread()
        exchange = Exchange(request)
        self.exchanges.append(exchange)
        response = await self._host(url.port).answer(request)
        exchange.begin_answer(response)
        if response.headers.get("content-type", "").startswith("text/event-stream"):
            response.stream = _RecordedEvents(response.stream, exchange)
            return response
        # A client need not read the body, but it was sent all the same.
        body = b"".join([chunk async for chunk in response.aiter_raw()])
        exchange.add_answer(body.decode(errors="replace"))
        stream = httpx2.ByteStream(body)
        return httpx2.Response(response.status_code, headers=response.headers, stream=stream)


class _RecordedEvents(httpx2.AsyncByteStream):
    def __init__(self, stream: Any, exchange: Exchange) -> None:
        self.stream = stream
        self.exchange = exchange

    async def __aiter__(self) -> AsyncIterator[bytes]:
        rest = b""
        async for chunk in self.stream:
            events, rest = split_events(rest + chunk)
            for text in events:
                self.exchange.add_answer(text, is_event=True)
            yield chunk

    async def aclose(self) -> None:
        await self.stream.aclose()


def _refuse_to_block(*args: object, **options: object) -> None:
    raise RuntimeError("Use httpx2.AsyncClient: a server cannot answer while its caller blocks.")


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return None
