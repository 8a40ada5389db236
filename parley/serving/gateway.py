"""Between the network and Django, so that a slow client never holds one of Django's threads.

Granian's own WSGI mode gives a request its thread at the first byte and keeps it until the last.
Here the event loop waits for the whole body and sends the reply, and a thread only does the work.
"""

import asyncio
import logging
import sys
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from urllib.parse import unquote_to_bytes
from wsgiref.util import FileWrapper

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.db import close_old_connections
from django.http import HttpResponse
from django.utils import timezone

from parley.errors import server_error, too_slow

logger = logging.getLogger(__name__)

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

BLOCK = 64 * 1024  # what one connection keeps in memory; a longer body goes to a temporary file
FILE_BLOCK = 8 * 1024  # granian keeps about 16 of these for each client that is slow to read
AT_ONCE = 2
THREADS_IN_TURNS = 24  # each keeps a connection, and over a megabyte with it
TURN = 0.05  # seconds, after which a request is taken to be waiting and no longer counts
WAIT_ON_THE_SANDBOX = ("/mcp", "/playground/")


class Gateway:
    """An ASGI application that runs a WSGI one.

    Threads that all run Python fight over the interpreter, and the one that holds SQLite's write
    lock is starved of it. So with `in_turns`, few requests run at once. That only slows those that
    wait on a network, for PostgreSQL or the sandbox.
    """

    def __init__(self, application: WSGIHandler, in_turns: bool) -> None:
        self.application = application
        # These threads never end, so each opens the database once.
        self.threads = ThreadPoolExecutor(settings.THREADS)
        self.threads_in_turns = ThreadPoolExecutor(THREADS_IN_TURNS)
        self.turns = asyncio.Semaphore(AT_ONCE) if in_turns else None

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        environ, reply = _environ(scope), Reply(receive, send)
        with SpooledTemporaryFile(BLOCK) as body, closing(reply), suppress(ClientGone):
            try:
                await _read_body(environ, receive, body)
            except TimeoutError:
                return await reply.refuse(too_slow(WSGIRequest(environ)))
            except OSError as error:
                logger.error("Could not keep a request's body: %s", error)
                return await reply.refuse(server_error(None))
            # After the client's own delay, and before any of ours.
            environ["parley.arrived_at"] = timezone.now()
            rest = await self._in_a_thread(environ, reply)
            if isinstance(rest, FileWrapper):
                await reply.send_file(rest)
            else:
                await reply.send(rest, last=True)

    async def _in_a_thread(self, environ: Message, reply: "Reply") -> bytes | FileWrapper:
        run, work = reply.loop.run_in_executor, partial(self._work, environ, reply)
        if self.turns is None or environ["PATH_INFO"].startswith(WAIT_ON_THE_SANDBOX):
            return await run(self.threads, work)
        async with self.turns:
            started = run(self.threads_in_turns, work)
            await asyncio.wait([started], timeout=TURN)
        return await started

    def _work(self, environ: Message, reply: "Reply") -> bytes | FileWrapper:
        """Run Django, and return what is left to send."""
        response: Any = self.application(environ, reply.start)
        if isinstance(response, FileWrapper):
            return response
        with closing(response):
            if not response.streaming:
                return bytes(response.content)
            # A stream can last a minute, and others may be waiting for a pooled connection.
            close_old_connections()
            # A stream stays on this thread, since it may be reading from the thread's connection.
            reply.send_from_thread(b"")
            for chunk in response:
                reply.send_from_thread(chunk)
        return b""


class ClientGone(Exception):
    """The client has hung up, or has stopped reading."""


class Reply:
    def __init__(self, receive: Receive, send: Send) -> None:
        self.loop = asyncio.get_running_loop()
        self._receive = receive
        self._send = send
        self._head: Message | None = None
        self._hung_up: asyncio.Task[None] | None = None

    def start(self, status: str, headers: Iterable[tuple[str, str]], *_: Any) -> Any:
        """WSGI's `start_response`."""
        pairs = [(name.encode(), value.strip().encode("latin-1")) for name, value in headers]
        self._head = {"type": "http.response.start", "status": int(status[:3]), "headers": pairs}

    async def send(self, chunk: bytes, last: bool = False) -> None:
        if not last and self._hung_up is None:
            self._hung_up = asyncio.create_task(self._hang_up())
        if self._hung_up and self._hung_up.done():
            raise ClientGone
        if self._head:
            await self._send(self._head)
            self._head = None
        message = {"type": "http.response.body", "body": chunk, "more_body": not last}
        try:
            async with asyncio.timeout(settings.CLIENT_TIMEOUT):
                await self._send(message)
        except OSError:
            raise ClientGone from None

    async def _hang_up(self) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass

    def send_from_thread(self, chunk: bytes) -> None:
        asyncio.run_coroutine_threadsafe(self.send(chunk), self.loop).result()

    async def send_file(self, wrapper: FileWrapper) -> None:
        with closing(wrapper):
            while chunk := wrapper.filelike.read(FILE_BLOCK):
                await self.send(chunk)
        await self.send(b"", last=True)

    def close(self) -> None:
        if self._hung_up:
            self._hung_up.cancel()

    async def refuse(self, page: HttpResponse) -> None:
        self.start(str(page.status_code), [*page.items(), ("Connection", "close")])
        await self.send(page.content, last=True)


def _environ(scope: Message) -> Message:
    environ = {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.url_scheme": "http",
        "wsgi.errors": sys.stderr,
        "wsgi.file_wrapper": FileWrapper,
    }
    for raw_name, raw_value in scope["headers"]:
        if b"_" in raw_name:
            continue  # X_Forwarded_For would pass for the proxy's own header
        name, value = raw_name.decode().upper().replace("-", "_"), raw_value.decode("latin-1")
        if name not in ("CONTENT_LENGTH", "CONTENT_TYPE"):
            name = f"HTTP_{name}"
        if name in environ:
            separator = "; " if name == "HTTP_COOKIE" else ","
            value = environ[name] + separator + value
        environ[name] = value
    return environ


async def _read_body(environ: Message, receive: Receive, body: IO[bytes]) -> None:
    """Give Django a whole body of a known length, or else a length that it will refuse."""
    environ["wsgi.input"] = body
    chunked = environ.pop("HTTP_TRANSFER_ENCODING", None)
    stated = int(environ.get("CONTENT_LENGTH", 0))
    if stated > settings.MAX_REQUEST_SIZE or not (stated or chunked):
        return
    more = True
    while more and body.tell() <= settings.MAX_REQUEST_SIZE:
        async with asyncio.timeout(settings.CLIENT_TIMEOUT):
            message = await receive()
        if message["type"] == "http.disconnect":
            raise ClientGone
        body.write(message["body"])
        more = message.get("more_body", False)
    if chunked:
        environ["CONTENT_LENGTH"] = str(body.tell())
    elif body.tell() < stated:
        raise ClientGone
    body.seek(0)
