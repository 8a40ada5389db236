"""Reading an OAuth request, and refusing one."""

import base64
import hmac
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from sandbox.visitors import read_body

# Published on purpose: every learner is this client.
CLIENT_ID = "demo-client"
CLIENT_SECRET = "demo-secret"

Form = dict[str, str]


class OAuthError(Exception):
    def __init__(self, code: str, description: str, status: int = 400, challenge: str = "") -> None:
        self.code = code
        self.description = description
        self.status = status
        self.challenge = challenge


async def error_response(request: Request, error: Exception) -> Response:
    assert isinstance(error, OAuthError)
    headers = {"WWW-Authenticate": error.challenge} if error.challenge else {}
    body = {"error": error.code, "error_description": error.description}
    return JSONResponse(body, error.status, headers)


def token_response(**fields: str | int) -> Response:
    return JSONResponse(fields, headers={"Cache-Control": "no-store"})


async def read_form(request: Request) -> Form:
    if not request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded"):
        raise OAuthError("invalid_request", "Send application/x-www-form-urlencoded.")
    return dict(parse_qsl((await read_body(request)).decode(errors="replace")))


def expect(form: Form, name: str, *allowed: str, error: str = "invalid_request") -> str:
    """A parameter that must be there and, if any values are given, be one of them."""
    if name not in form:
        raise OAuthError("invalid_request", f"{name} is missing.")
    if allowed and form[name] not in allowed:
        raise OAuthError(error, f"{name} must be {' or '.join(allowed)}.")
    return form[name]


def invalid_client(description: str) -> OAuthError:
    return OAuthError("invalid_client", description, 401, 'Basic realm="demonstration"')


def check_client_secret(request: Request) -> None:
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    expected = base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode())
    if scheme.lower() != "basic":
        raise invalid_client("Send the client's id and secret with HTTP Basic.")
    if not hmac.compare_digest(credentials.encode(), expected):
        raise invalid_client("The client's id or secret is wrong.")
