"""What every page is told about the site and its reader."""

from django.conf import settings
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject
from django.utils.http import urlencode

from accounts.csrf import page_token
from courses.access import roles_of

THEMES = ("light", "dark")


def site(request: HttpRequest) -> dict[str, object]:
    theme = request.COOKIES.get("theme")
    return {
        "site_name": settings.SITE_NAME,
        "site_logo": settings.SITE_LOGO_URL,
        "theme": theme if theme in THEMES else "",
        "come_back": lambda: come_back(request),
        "csrf_token": SimpleLazyObject(lambda: page_token(request)),
    }


def holds_role(request: HttpRequest, kind: str) -> bool:
    """In any course."""
    return request.user.is_superuser or any(role.kind == kind for role in roles_of(request))


def come_back(request: HttpRequest) -> str:
    """The query that leads back to this page from one under /accounts/."""
    if request.path.startswith("/accounts/"):
        target = request.GET.get("next", "")
    else:
        target = request.path if request.method == "GET" else ""
    return f"?{urlencode({'next': target})}" if target else ""
