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
SECRET_METHODS = ["client_secret_basic", "client_secret_post"]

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
    form = dict(parse_qsl((await read_body(request)).decode(errors="replace")))
    proofs: list[str] = [name for name in ("client_secret", "client_assertion") if name in form]
    if request.headers.get("authorization", "").lower().startswith("basic "):
        proofs.append("HTTP Basic")
    if len(proofs) > 1:
        raise OAuthError("invalid_request", f"Send {proofs[0]} or {proofs[1]}, not both.")
    return form


def expect(form: Form, name: str, *allowed: str, error: str = "invalid_request") -> str:
    """A parameter that must be there and, if any values are given, be one of them."""
    if name not in form:
        raise OAuthError("invalid_request", f"{name} is missing.")
    if allowed and form[name] not in allowed:
        raise OAuthError(error, f"{name} must be {' or '.join(allowed)}.")
    return form[name]


def invalid_client(description: str) -> OAuthError:
    return OAuthError("invalid_client", description, 401, 'Basic realm="demonstration"')


def check_client_secret(request: Request, form: Form) -> None:
    """Take the client's id and secret by HTTP Basic or in the form."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    expected = f"{CLIENT_ID}:{CLIENT_SECRET}".encode()
    if "client_secret" in form:
        given = f"{form.get('client_id', '')}:{form['client_secret']}"
    elif scheme.lower() == "basic":
        expected = base64.b64encode(expected)
    else:
        raise invalid_client("Send the client's id and secret, with HTTP Basic or in the form.")
    if not hmac.compare_digest(given.encode(), expected):
        raise invalid_client("The client's id or secret is wrong.")
