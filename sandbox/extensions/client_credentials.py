"""`io.modelcontextprotocol/oauth-client-credentials`: a token for a program, with no user."""

from mcp.server.extension import Extension
from starlette.requests import Request

from sandbox.oauth.requests import CLIENT_ID, Form
from sandbox.oauth.resource_server import SCOPES, Grant, requested_grant

GRANT_TYPE = "client_credentials"


class ClientCredentials(Extension):
    identifier = "io.modelcontextprotocol/oauth-client-credentials"


def grant(request: Request, form: Form) -> Grant:
    """The client has already proved who it is, and that is all this grant needs."""
    return requested_grant(request, form, subject=CLIENT_ID, allowed=SCOPES)
