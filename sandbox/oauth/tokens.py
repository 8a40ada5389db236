"""Signing and checking JWTs."""

import secrets
import time
from typing import Any

import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from jwt.algorithms import ECAlgorithm
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from sandbox.oauth.requests import Form
from sandbox.visitors import origin_of

ALGORITHM = "ES256"
LIFETIME = 300

Claims = dict[str, Any]


class BadToken(Exception):
    """Says what is wrong with a token, in words that are safe inside a header."""


def new_key() -> ec.EllipticCurvePrivateKey:
    return ec.generate_private_key(ec.SECP256R1())


def lifetime(form: Form) -> int:
    """`demo_expired=1` asks for a token that ran out a minute ago, to save waiting for one."""
    return -60 if form.get("demo_expired") == "1" else LIFETIME


def verify(
    token: str, key: ec.EllipticCurvePrivateKey, issuer: str, audiences: list[str]
) -> Claims:
    try:
        return jwt.decode(
            token,
            jwt.Key.load(key.public_key(), ALGORITHM),
            issuer=issuer,
            audience=audiences,
            options={"require": ["exp", "sub"]},
        )
    except jwt.ExpiredSignatureError:
        raise BadToken("has expired") from None
    except jwt.InvalidAudienceError:
        raise BadToken("was issued for another audience") from None
    except jwt.InvalidIssuerError:
        raise BadToken("comes from another issuer") from None
    except jwt.InvalidSignatureError:
        raise BadToken("is not signed by the expected key") from None
    except jwt.InvalidTokenError:
        raise BadToken(f"is not a valid {ALGORITHM} JWT") from None


class Issuer:
    """A party that signs tokens, found at `path` on the site."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._key = new_key()
        self._key_id = secrets.token_hex(4)

    def url(self, request: Request) -> str:
        return origin_of(request) + self.path

    def sign(self, request: Request, kind: str, seconds: int, **claims: str) -> str:
        expires = int(time.time()) + seconds
        times = {"iat": expires - LIFETIME, "exp": expires, "jti": secrets.token_hex(8)}
        payload = {"iss": self.url(request), **claims, **times}
        headers = {"typ": kind, "kid": self._key_id}
        return jwt.encode(payload, jwt.Key.load(self._key, ALGORITHM), headers=headers)

    def verify(self, request: Request, token: str, kind: str, audience: str) -> Claims:
        claims = verify(token, self._key, self.url(request), [audience])
        if jwt.get_unverified_header(token)["typ"] != kind:
            raise BadToken(f"does not have the type {kind}")
        return claims

    async def keys(self, request: Request) -> Response:
        key = ECAlgorithm.to_jwk(self._key.public_key(), as_dict=True)
        return JSONResponse(
            {"keys": [{**key, "kid": self._key_id, "alg": ALGORITHM, "use": "sig"}]}
        )


AUTHORIZATION_SERVER = Issuer("/mcp/auth")
IDENTITY_PROVIDER = Issuer("/mcp/idp")
