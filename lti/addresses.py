"""Which addresses an LMS may have."""

import re
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError

from accounts.this_machine import is_loopback

# Strict, since an origin goes into a Content-Security-Policy header.
ORIGIN = re.compile(r"(https?://[a-z0-9.-]+(?::\d{1,5})?)(?:[/?][!-~]*)?", re.I | re.A)


def origin_of(url: str) -> str:
    """Return "" for an address that is malformed or unsafe to call."""
    match = ORIGIN.fullmatch(url)
    if match is None:
        return ""
    origin = match[1].lower()
    if is_loopback(urlsplit(origin).hostname):
        # For trying Parley beside an LMS on one machine.
        is_trial = not settings.PARLEY_URL or is_loopback(urlsplit(settings.PARLEY_URL).hostname)
        return origin if is_trial else ""
    return origin.removesuffix(":443") if origin.startswith("https:") else ""


def validate_addresses(text: str) -> None:
    for url in text.split():
        if not origin_of(url):
            raise ValidationError(f"“{url}” is not an https:// address of another machine.")
