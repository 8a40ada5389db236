"""An imaginary company's identity provider: sign-in, and the exchange for an ID-JAG."""

import base64
import hashlib
import secrets
from typing import NamedTuple
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from sandbox.extensions import enterprise
from sandbox.fair_table import FairTable
from sandbox.oauth import tokens
from sandbox.oauth.requests import (
    CLIENT_ID,
    SECRET_METHODS,
    Form,
    OAuthError,
    check_client_secret,
    expect,
    read_form,
    token_response,
)
from sandbox.oauth.tokens import IDENTITY_PROVIDER
from sandbox.visitors import address_of

GRANT_TYPES = ["authorization_code", enterprise.TOKEN_EXCHANGE]


class SignIn(NamedTuple):
    challenge: str
    claims: dict[str, str]


_codes: FairTable[SignIn] = FairTable(capacity=1000, seconds=60)


async def metadata(request: Request) -> Response:
    issuer = IDENTITY_PROVIDER.url(request)
    return JSONResponse(
        {
            "issuer": issuer,
            "authorization_endpoint": f"{issuer}/authorize",
            "token_endpoint": f"{issuer}/token",
            "jwks_uri": f"{issuer}/jwks",
            "response_types_supported": ["code"],
            "subject_types_supported": ["public"],
            "grant_types_supported": GRANT_TYPES,
            "code_challenge_methods_supported": ["S256"],
            "id_token_signing_alg_values_supported": [tokens.ALGORITHM],
            "token_endpoint_auth_methods_supported": SECRET_METHODS,
            "authorization_response_iss_parameter_supported": True,
            "identity_chaining_requested_token_types_supported": [enterprise.ID_JAG],
        }
    )


async def authorize(request: Request) -> Response:
    """Sign in whoever `login_hint` names. A real provider would show its sign-in page here."""
    query, issuer = dict(request.query_params), IDENTITY_PROVIDER.url(request)
    expect(query, "client_id", CLIENT_ID)
    callback = expect(query, "redirect_uri", f"{issuer}/callback")
    expect(query, "response_type", "code", error="unsupported_response_type")
    expect(query, "code_challenge_method", "S256")
    claims = {"sub": expect(query, "login_hint", *enterprise.POLICY)}
    if "nonce" in query:
        claims["nonce"] = query["nonce"]
    code = secrets.token_urlsafe(16)
    _codes.put(code, SignIn(expect(query, "code_challenge"), claims), address_of(request))
    state = {"state": query["state"]} if "state" in query else {}
    return RedirectResponse(f"{callback}?{urlencode({'code': code, **state, 'iss': issuer})}", 302)


async def callback(request: Request) -> Response:
    return PlainTextResponse("Signed in. Exchange the code in this address at the token endpoint.")


async def token(request: Request) -> Response:
    form = await read_form(request)
    check_client_secret(request, form)
    grant_type = expect(form, "grant_type", *GRANT_TYPES, error="unsupported_grant_type")
    if grant_type == enterprise.TOKEN_EXCHANGE:
        return enterprise.exchange(request, form)
    return _redeem_code(request, form)


def _redeem_code(request: Request, form: Form) -> Response:
    expect(
        form, "redirect_uri", f"{IDENTITY_PROVIDER.url(request)}/callback", error="invalid_grant"
    )
    code = expect(form, "code")
    sign_in = _codes.get(code)
    _codes.discard(code)
    if sign_in is None:
        raise OAuthError("invalid_grant", "The code is unknown, used or expired.")
    digest = hashlib.sha256(expect(form, "code_verifier").encode()).digest()
    if base64.urlsafe_b64encode(digest).decode().rstrip("=") != sign_in.challenge:
        raise OAuthError("invalid_grant", "code_verifier does not match code_challenge.")
    seconds = tokens.lifetime(form)
    return token_response(
        id_token=IDENTITY_PROVIDER.sign(request, "JWT", seconds, aud=CLIENT_ID, **sign_in.claims),
        # OpenID Connect requires one, though this provider has no API to use it on.
        access_token=secrets.token_urlsafe(16),
        token_type="Bearer",
        expires_in=max(seconds, 0),
    )


_path = IDENTITY_PROVIDER.path
routes = [
    Route(f"/.well-known/oauth-authorization-server{_path}", metadata),
    Route(f"{_path}/.well-known/openid-configuration", metadata),
    Route(f"{_path}/authorize", authorize),
    Route(f"{_path}/callback", callback),
    Route(f"{_path}/token", token, methods=["POST"]),
    Route(f"{_path}/jwks", IDENTITY_PROVIDER.keys),
]
