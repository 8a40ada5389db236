"""The site's one way to the sandbox: pooled HTTP that sends what it is given and keeps nothing."""

import functools
import ipaddress
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Self

import httpx2
from django.conf import settings
from django.http import HttpRequest

from playground import limits
from playground.exchanges import is_stream
from runner.wire import header_pairs

# These describe one hop, and are never copied to the next.
HOP_HEADERS = {"connection", "content-length", "expect", "keep-alive", "te", "trailer"}
HOP_HEADERS |= {"transfer-encoding", "upgrade"}
WITHHELD = HOP_HEADERS | {"cookie", "host", "x-forwarded-for", "x-forwarded-proto"}


class SandboxError(Exception):
    """Its text is a sentence for the learner, and `status` is how the relay reports it."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class SandboxTimeout(SandboxError):
    def __init__(self) -> None:
        super().__init__("The sandbox did not answer in time.", 504)


@dataclass(frozen=True)
class Caller:
    origin: str
    address: str

    @classmethod
    def of(cls, request: HttpRequest) -> Self:
        address = request.META.get("REMOTE_ADDR", "")
        if ":" in address and "." not in address:
            # One IPv6 subscriber has a whole /64 to pick from.
            address = str(ipaddress.ip_network((address, 64), strict=False).network_address)
        return cls(f"{request.scheme}://{request.get_host()}", address)


class Reply(ExitStack):
    """The sandbox's answer, from its headers on. Close it, or use it in a `with`."""

    def __init__(self, request: httpx2.Request, response: httpx2.Response) -> None:
        super().__init__()
        self.sent_target = request.url.raw_path.decode()
        self.sent_headers = header_pairs(request.headers)
        self.status = response.status_code
        self.reason = response.reason_phrase
        self.headers = header_pairs(response.headers)
        self.is_stream = is_stream(self.headers)
        self._response = response
        self._deadline = time.monotonic() + limits.REPLY_SECONDS
        self.callback(response.close)

    def __iter__(self) -> Iterator[bytes]:
        with self, _explained():
            for chunk in self._response.iter_raw():
                yield chunk
                if time.monotonic() > self._deadline:
                    raise SandboxTimeout

    def read(self) -> bytes:
        return b"".join(self)


def send(
    caller: Caller,
    method: str,
    target: str,
    headers: Iterable[tuple[str, str]] = (),
    body: bytes = b"",
    timeout: float = 10,
) -> Reply:
    """Send one request to a path of the sandbox. `timeout` is the longest silence to bear."""
    if not limits.rate.allows(caller.address):
        message = "Too many requests are coming from your address. Try again in a moment."
        raise SandboxError(message, 429)
    if not target.startswith("/") or len(target) > limits.MAX_TARGET:
        raise SandboxError(f"The address must be a path of at most {limits.MAX_TARGET} characters.")
    scheme, _, host = caller.origin.partition("://")
    sent = [("Host", host), *((k, v) for k, v in headers if k.lower() not in WITHHELD)]
    sent += [("X-Forwarded-Proto", scheme), ("X-Forwarded-For", caller.address)]
    with _explained():
        request = httpx2.Request(
            method,
            (settings.SANDBOX_URL or "http://sandbox") + target,
            headers=[(name.encode("latin-1"), value.encode("latin-1")) for name, value in sent],
            content=body,
            extensions={"timeout": httpx2.Timeout(timeout, connect=2).as_dict()},
        )
        pool = _pool(None if settings.SANDBOX_URL else str(settings.SANDBOX_SOCKET))
        reply = Reply(request, pool.handle_request(request))
    if reply.is_stream:
        if not limits.streams.take(caller.address):
            reply.close()
            message = "Too many streams are open. Close one, or try again in a minute."
            raise SandboxError(message, 429)
        reply.callback(limits.streams.release, caller.address)
    return reply


@functools.cache
def _pool(socket_path: str | None) -> httpx2.HTTPTransport:
    # A bare transport, because a Client would add headers, keep cookies and obey HTTP_PROXY.
    sizes = httpx2.Limits(max_connections=None, max_keepalive_connections=16, keepalive_expiry=30)
    return httpx2.HTTPTransport(uds=socket_path, limits=sizes, trust_env=False)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (httpx2.LocalProtocolError, httpx2.InvalidURL) as error:
        raise SandboxError(f"HTTP cannot carry this request. {error}") from error
    except UnicodeEncodeError as error:
        raise SandboxError(f"HTTP cannot carry {error.object!r} in a header or address.") from error
    except (httpx2.ReadTimeout, httpx2.WriteTimeout) as error:
        raise SandboxTimeout from error
    except httpx2.TransportError as error:
        message = "The sandbox is not running just now. Try again in a moment."
        raise SandboxError(message, 503) from error
