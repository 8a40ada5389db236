"""The authorization server: it turns either extension's grant into an access token."""

import hashlib
import time

from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from sandbox.extensions import client_credentials, enterprise
from sandbox.fair_table import FairTable
from sandbox.oauth import tokens
from sandbox.oauth.requests import (
    CLIENT_ID,
    SECRET_METHODS,
    Form,
    OAuthError,
    check_client_secret,
    expect,
    invalid_client,
    read_form,
    token_response,
)
from sandbox.oauth.resource_server import SCOPES, TOKEN_TYPE
from sandbox.oauth.tokens import AUTHORIZATION_SERVER, BadToken
from sandbox.visitors import address_of

GRANTS = {
    client_credentials.GRANT_TYPE: client_credentials.grant,
    enterprise.GRANT_TYPE: enterprise.grant,
}
CLIENT_KEY = tokens.new_key()
ASSERTION_SECONDS = 3600

_used_assertions: FairTable[bool] = FairTable(capacity=5000, seconds=ASSERTION_SECONDS)


async def metadata(request: Request) -> Response:
    issuer = AUTHORIZATION_SERVER.url(request)
    return JSONResponse(
        {
            "issuer": issuer,
            "authorization_endpoint": f"{issuer}/authorize",
            "token_endpoint": f"{issuer}/token",
            "jwks_uri": f"{issuer}/jwks",
            "scopes_supported": SCOPES,
            "response_types_supported": [],
            "grant_types_supported": list(GRANTS),
            "authorization_grant_profiles_supported": [enterprise.GRANT_PROFILE],
            "token_endpoint_auth_methods_supported": [*SECRET_METHODS, "private_key_jwt"],
            "token_endpoint_auth_signing_alg_values_supported": [tokens.ALGORITHM],
        }
    )


async def authorize(request: Request) -> Response:
    """Neither grant comes here, but SDK clients refuse metadata that names no such endpoint."""
    raise OAuthError("unsupported_response_type", "This server signs in no users. Use /token.")


async def token(request: Request) -> Response:
    form = await read_form(request)
    if "client_assertion" in form:
        _check_client_assertion(request, form)
    else:
        check_client_secret(request, form)
    grant_type = expect(form, "grant_type", *GRANTS, error="unsupported_grant_type")
    grant = GRANTS[grant_type](request, form)
    seconds = tokens.lifetime(form)
    access_token = AUTHORIZATION_SERVER.sign(
        request,
        TOKEN_TYPE,
        seconds,
        sub=grant.subject,
        aud=grant.resource,
        client_id=CLIENT_ID,
        scope=grant.scope,
    )
    return token_response(
        access_token=access_token,
        token_type="Bearer",
        expires_in=max(seconds, 0),
        scope=grant.scope,
    )


def _check_client_assertion(request: Request, form: Form) -> None:
    expect(form, "client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
    issuer = AUTHORIZATION_SERVER.url(request)
    audiences = [issuer, f"{issuer}/token"]  # RFC 7523 allows either
    try:
        claims = tokens.verify(form["client_assertion"], CLIENT_KEY, CLIENT_ID, audiences)
    except BadToken as fault:
        raise invalid_client(f"The client assertion {fault}.") from None
    if claims["sub"] != CLIENT_ID:
        raise invalid_client(f"The client assertion's subject must be {CLIENT_ID}.")
    if "jti" not in claims or int(claims["exp"]) > time.time() + ASSERTION_SECONDS:
        raise invalid_client("The client assertion needs a jti, and must expire within an hour.")
    # Not by jti alone: every learner is this client, and two of them may pick the same one.
    signed = hashlib.sha256(form["client_assertion"].rpartition(".")[0].encode()).hexdigest()
    if _used_assertions.get(signed):
        raise invalid_client("The client assertion has been used. Sign one with a new jti.")
    _used_assertions.put(signed, True, address_of(request))


async def demo_client_key(request: Request) -> Response:
    """A real client would keep this to itself. Here every learner needs it."""
    pem = CLIENT_KEY.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return PlainTextResponse(pem)


_path = AUTHORIZATION_SERVER.path
routes = [
    Route(f"/.well-known/oauth-authorization-server{_path}", metadata),
    Route(f"{_path}/authorize", authorize),
    Route(f"{_path}/token", token, methods=["POST"]),
    Route(f"{_path}/jwks", AUTHORIZATION_SERVER.keys),
    Route(f"{_path}/demo-client-key", demo_client_key),
]
