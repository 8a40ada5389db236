"""The site's logo at the top of its mail."""

from collections.abc import Callable

from django.conf import settings
from django.template.loader import render_to_string


def with_letterhead(text: str, address_of: Callable[[str], str]) -> str | None:
    """Return a message's HTML. With no logo to show, its text is all that it needs."""
    if not settings.SITE_LOGO_URL:
        return None
    context = {"text": text, "name": settings.SITE_NAME, "logo": address_of(settings.SITE_LOGO_URL)}
    return render_to_string("accounts/letterhead.html", context)
