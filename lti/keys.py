"""Parley's own keys. They are in the database, so every host and every backup has them."""

import time
from functools import lru_cache
from typing import Any, cast

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from jwt.algorithms import RSAAlgorithm

from lti.models import Key

LIFE = 300  # seconds, of what Parley signs
CLOCK_DRIFT = 60


def rotate() -> Key:
    """Make a new key. The one before it stays published, for messages that are on their way."""
    private = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    pem = private.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    key = Key.objects.create(private_pem=pem.decode())
    Key.objects.filter(pk__in=[old.pk for old in Key.objects.all()[2:]]).delete()
    return key


def current_key() -> Key:
    return Key.objects.first() or rotate()


@lru_cache(maxsize=4)
def _loaded(private_pem: str) -> jwt.Key:
    """Loading checks the key, which takes far longer than signing."""
    return jwt.Key.load(private_pem, "RS256")


def public_keys() -> list[dict[str, Any]]:
    found = []
    for key in Key.objects.all():
        private = cast(rsa.RSAPrivateKey, _loaded(key.private_pem).prepared)
        public = RSAAlgorithm.to_jwk(private.public_key(), as_dict=True)
        del public["key_ops"]  # RFC 7517 wants either that or "use"
        found.append(public | {"kid": key.kid, "alg": "RS256", "use": "sig"})
    return found


def sign(claims: dict[str, Any]) -> str:
    key, now = current_key(), int(time.time())
    # Moodle refuses a message from the future, however near.
    times = {"iat": now - CLOCK_DRIFT, "exp": now + LIFE}
    return jwt.encode(claims | times, _loaded(key.private_pem), "RS256", headers={"kid": key.kid})
