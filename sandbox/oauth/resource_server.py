"""`/mcp/protected`: the same MCP server, for callers with a token."""

from typing import NamedTuple

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.mcpserver import Context
from mcp_types import CallToolResult, TextContent
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from sandbox.core.tools import text_result
from sandbox.oauth.requests import Form, OAuthError, expect
from sandbox.oauth.tokens import AUTHORIZATION_SERVER, BadToken
from sandbox.visitors import origin_of

PATH = "/mcp/protected"
OTHER_PATH = "/mcp/other"  # known to the authorization server, to give a token the wrong audience
METADATA_PATH = f"/.well-known/oauth-protected-resource{PATH}"
SCOPES = ["tools:read", "tools:call"]
TOKEN_TYPE = "at+jwt"


class Grant(NamedTuple):
    """Who may do what, and at which MCP server."""

    subject: str
    resource: str
    scope: str


def requested_grant(request: Request, form: Form, subject: str, allowed: list[str]) -> Grant:
    """What a token request asks for, less the scopes that the subject may not have."""
    known = [origin_of(request) + path for path in (PATH, OTHER_PATH)]
    resource = expect(form, "resource", *known, error="invalid_target")
    asked = form.get("scope", "").split() or SCOPES
    granted = [scope for scope in allowed if scope in asked]
    if not granted or not set(asked) <= set(SCOPES):
        raise OAuthError("invalid_scope", f"The scopes on offer are: {' '.join(allowed)}.")
    return Grant(subject, resource, " ".join(granted))


def authorize(request: Request, method: object) -> AuthenticatedUser:
    """The bearer of a good token. The SDK's own check would not say why it refused one."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise OAuthError("invalid_token", "Send a bearer token.", 401, _challenge(request))
    audience = origin_of(request) + PATH
    try:
        claims = AUTHORIZATION_SERVER.verify(request, token.strip(), TOKEN_TYPE, audience)
    except BadToken as fault:
        raise _bad_token(request, 401, "invalid_token", f"The access token {fault}.") from None
    scopes = claims["scope"].split()
    for needed in SCOPES if method == "tools/call" else ["tools:read"]:
        if needed not in scopes:
            raise _bad_token(request, 403, "insufficient_scope", f"The token lacks {needed}.")
    return AuthenticatedUser(
        AccessToken(
            token=token, client_id=claims["client_id"], subject=claims["sub"], scopes=scopes
        )
    )


def _challenge(request: Request) -> str:
    metadata = origin_of(request) + METADATA_PATH
    return f'Bearer resource_metadata="{metadata}", scope="{" ".join(SCOPES)}"'


def _bad_token(request: Request, status: int, code: str, description: str) -> OAuthError:
    challenge = f'{_challenge(request)}, error="{code}", error_description="{description}"'
    return OAuthError(code, description, status, challenge)


def _token_of(request: Request | None) -> AccessToken | None:
    return request.user.access_token if request and "user" in request.scope else None


def principal_of(request: Request | None) -> str | None:
    token = _token_of(request)
    return token.subject if token else None


async def whoami(ctx: Context) -> CallToolResult:
    """Say who the access token stands for. Call it at /mcp/protected."""
    token = _token_of(ctx.request_context.request)
    if token is None:
        return text_result(f"You are anonymous. Only {PATH} asks for a token.")
    return CallToolResult(
        content=[TextContent(text=f"You are {token.subject}, with {' '.join(token.scopes)}.")],
        structured_content={
            "subject": token.subject,
            "client": token.client_id,
            "scopes": token.scopes,
        },
    )


async def metadata(request: Request) -> Response:
    return JSONResponse(
        {
            "resource": origin_of(request) + PATH,
            "authorization_servers": [AUTHORIZATION_SERVER.url(request)],
            "scopes_supported": SCOPES,
            "bearer_methods_supported": ["header"],
        }
    )


routes = [Route(METADATA_PATH, metadata)]
