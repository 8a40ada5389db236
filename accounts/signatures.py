"""Values that nobody can work out without the site's secret key."""

import hmac

from django.conf import settings


def signature(purpose: str, text: str) -> str:
    """Return 32 hexadecimal digits, the same for the same arguments."""
    message = f"{purpose}\n{text}".encode()
    return hmac.digest(settings.SECRET_KEY.encode(), message, "sha256").hex()[:32]
