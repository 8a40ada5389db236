"""`io.modelcontextprotocol/enterprise-managed-authorization`: the company decides, by an ID-JAG."""

from mcp.server.extension import Extension
from starlette.requests import Request
from starlette.responses import Response

from sandbox.oauth import tokens
from sandbox.oauth.requests import CLIENT_ID, Form, OAuthError, expect, token_response
from sandbox.oauth.resource_server import PATH, SCOPES, Grant, requested_grant
from sandbox.oauth.tokens import AUTHORIZATION_SERVER, IDENTITY_PROVIDER, BadToken
from sandbox.visitors import origin_of

GRANT_TYPE = "urn:ietf:params:oauth:grant-type:jwt-bearer"
GRANT_PROFILE = "urn:ietf:params:oauth:grant-profile:id-jag"
TOKEN_EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange"
ID_JAG = "urn:ietf:params:oauth:token-type:id-jag"
ID_JAG_TYPE = "oauth-id-jag+jwt"

# The company's people, and the scopes that its administrator lets each of them have.
POLICY = {"employee": SCOPES, "intern": ["tools:read"], "contractor": []}


class EnterpriseManagedAuthorization(Extension):
    identifier = "io.modelcontextprotocol/enterprise-managed-authorization"


def exchange(request: Request, form: Form) -> Response:
    """At the identity provider: trade an ID token for an ID-JAG, if the policy allows."""
    expect(form, "requested_token_type", ID_JAG)
    expect(form, "subject_token_type", "urn:ietf:params:oauth:token-type:id_token")
    # Naming the MCP server is the usual mistake. It passes here so that the next party shows it.
    audiences = AUTHORIZATION_SERVER.url(request), origin_of(request) + PATH
    audience = expect(form, "audience", *audiences, error="invalid_target")
    id_token = expect(form, "subject_token")
    try:
        user = IDENTITY_PROVIDER.verify(request, id_token, "JWT", CLIENT_ID)["sub"]
    except BadToken as fault:
        raise OAuthError("invalid_grant", f"The ID token {fault}.") from None
    if not POLICY[user]:
        raise OAuthError("invalid_grant", f"Company policy gives {user} no access to this server.")
    asked = {"resource": origin_of(request) + PATH, **form}
    allowed = requested_grant(request, asked, user, POLICY[user])
    resource = {"resource": allowed.resource} if "resource" in form else {}
    seconds = tokens.lifetime(form)
    id_jag = IDENTITY_PROVIDER.sign(
        request,
        ID_JAG_TYPE,
        seconds,
        sub=user,
        aud=audience,
        **resource,
        client_id=CLIENT_ID,
        scope=allowed.scope,
    )
    return token_response(
        issued_token_type=ID_JAG,
        access_token=id_jag,
        token_type="N_A",
        expires_in=max(seconds, 0),
        scope=allowed.scope,
    )


def grant(request: Request, form: Form) -> Grant:
    """At the authorization server: give no more than the ID-JAG allows, as often as asked."""
    assertion, audience = expect(form, "assertion"), AUTHORIZATION_SERVER.url(request)
    try:
        claims = IDENTITY_PROVIDER.verify(request, assertion, ID_JAG_TYPE, audience)
    except BadToken as fault:
        raise OAuthError("invalid_grant", f"The ID-JAG {fault}.") from None
    # An ID-JAG need not name a resource. If nobody does, the token is for the protected server.
    form = {"resource": claims.get("resource", origin_of(request) + PATH), **form}
    if "resource" in claims:
        expect(form, "resource", claims["resource"], error="invalid_target")
    return requested_grant(request, form, claims["sub"], claims["scope"].split())
