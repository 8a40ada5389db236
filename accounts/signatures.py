"""Values that nobody can work out without the site's secret key."""

import hmac

from django.conf import settings


def signature(purpose: str, text: str) -> str:
    """Return 32 hexadecimal digits, the same for the same arguments."""
    message = f"{purpose}\n{text}".encode()
    return hmac.digest(settings.SECRET_KEY.encode(), message, "sha256").hex()[:32]


def is_same(given: str, expected: str) -> bool:
    """The time that it takes does not tell how much of `given` was right."""
    return hmac.compare_digest(given.encode(), expected.encode())
