"""What the site's header offers."""

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject
from django.utils.http import urlencode

from accounts.csrf import page_token
from courses.access import roles_of
from courses.models import Role


def header(request: HttpRequest) -> dict[str, object]:
    def holds(kind: str) -> bool:
        return request.user.is_superuser or any(role[1] == kind for role in roles_of(request))

    def come_back() -> str:
        signing_in = request.path.startswith("/accounts/")
        target = request.GET.get("next") if signing_in else request.method == "GET" and request.path
        return f"?{urlencode({'next': target})}" if target else ""

    # Templates call these, so a fragment without the header costs no query.
    return {
        "may_author": lambda: holds(Role.Kind.AUTHOR),
        "may_teach": lambda: holds(Role.Kind.INSTRUCTOR),
        "come_back": come_back,
        "csrf_token": SimpleLazyObject(lambda: page_token(request)),
    }
