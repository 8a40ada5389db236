"""`/mcp` and the demonstration OAuth addresses, passed to the sandbox as they come."""

import ipaddress
import json
import socket
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt

from playground import connection, limits
from playground.exchanges import Headers

# Only these cross, along with the `Mcp-*` headers: no cookie goes either way.
REQUEST_HEADERS = {"accept", "authorization", "content-type", "origin"}
RESPONSE_HEADERS = {"allow", "cache-control", "content-type", "location", "www-authenticate"}
RESPONSE_HEADERS |= {"x-accel-buffering"}


@csrf_exempt
def relay(request: HttpRequest) -> HttpResponseBase:
    if "Origin" in request.headers and not _is_own_host(request.get_host()):
        return _error_response(
            403, "Browsers may call this endpoint only at the site's own address."
        )
    # Django reads no further than Content-Length, and a chunked request has none.
    source = request.META["wsgi.input"] if "Transfer-Encoding" in request.headers else request
    body = source.read(limits.MAX_BODY + 1)
    if len(body) > limits.MAX_BODY:
        return _error_response(413, f"The body is larger than {limits.MAX_BODY // 1024} KiB.")
    try:
        reply = connection.send(
            connection.Caller.of(request),
            request.method or "GET",
            request.get_full_path(),
            _allowed(list(request.headers.items()), REQUEST_HEADERS),
            body,
        )
        response = _stream(request, reply, body) if reply.is_stream else HttpResponse(reply.read())
    except connection.SandboxError as error:
        return _error_response(error.status, str(error), body)
    response.status_code = reply.status
    del response["Content-Type"]
    for name, value in _allowed(reply.headers, RESPONSE_HEADERS):
        response[name] = value
    # The sandbox is not trusted with the site's origin, whatever a browser is made to open.
    response["Content-Security-Policy"] = "sandbox; default-src 'none'"
    return response


def _is_own_host(host: str) -> bool:
    """False for a name that a stranger's DNS could be pointing at this machine.

    The sandbox compares Origin with Host, which proves nothing if the page chose both.
    """
    name = urlsplit(f"//{host}").hostname or ""
    try:
        ipaddress.ip_address(name)
    except ValueError:
        machine, public = socket.gethostname().lower(), urlsplit(settings.PARLEY_URL).hostname
        return name in ("localhost", machine, f"{machine}.local", public)
    return True


def _allowed(headers: Headers, names: set[str]) -> Headers:
    return [(k, v) for k, v in headers if k.lower() in names or k.lower().startswith("mcp-")]


class _Events:
    """A reply's events, ending with an error if it breaks off. Django closes it, read or not."""

    def __init__(self, reply: connection.Reply, body: bytes) -> None:
        self.reply = reply
        self.body = body
        self.close = reply.close

    def __iter__(self) -> Iterator[bytes]:
        try:
            yield from self.reply
        except connection.SandboxError as error:
            message = json.dumps(_error(error.status, str(error), self.body))
            yield f"event: message\r\ndata: {message}\r\n\r\n".encode()


def _stream(request: HttpRequest, reply: connection.Reply, body: bytes) -> HttpResponseBase:
    # Compression would hold events back until it had a block's worth.
    request.META.pop("HTTP_ACCEPT_ENCODING", None)
    return StreamingHttpResponse(_Events(reply, body))


def _error_response(status: int, message: str, body: bytes = b"") -> HttpResponse:
    headers = {"Retry-After": "5"} if status in (429, 503) else {}
    return JsonResponse(_error(status, message, body), status=status, headers=headers)


def _error(code: int, message: str, body: bytes) -> dict[str, Any]:
    try:
        request_id = json.loads(body)["id"]
    except (ValueError, LookupError, TypeError, RecursionError):
        request_id = None
    identity = {"id": request_id} if type(request_id) in (int, str) else {}
    return {"jsonrpc": "2.0", **identity, "error": {"code": code, "message": message}}


urlpatterns = [
    path("mcp", relay, name="mcp"),
    re_path(r"^mcp/(?:[\w-]+/|\.well-known/)*[\w-]*$", relay),
    re_path(r"^\.well-known/oauth-[a-z-]+/mcp/[a-z]+$", relay),
]
