"""Limits on what a request may hold, applied before any app sees it."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext

from courses.access import STAFF, roles_of
from parley.errors import error_page, too_large, too_much_text
from parley.middleware import Handler
from parley.middleware.urlencoded import SLICE, read_form


def _without_nul(fields: QueryDict) -> QueryDict:
    if not any("\0" in key + "".join(values) for key, values in fields.lists()):
        return fields
    clean = QueryDict(mutable=True)
    for key, values in fields.lists():
        clean.setlist(key.replace("\0", "\ufffd"), [v.replace("\0", "\ufffd") for v in values])
    return clean


def _is_longer_than(request: HttpRequest, limit: int) -> bool:
    length = request.META.get("CONTENT_LENGTH") or ""
    return length.isdecimal() and int(length) > limit


def _is_staff(request: HttpRequest) -> bool:
    kinds = {role.kind for role in roles_of(request)}
    return request.user.is_superuser or bool(kinds & STAFF)


class InputMiddleware:
    """Refuse a body past the limit unread, and replace NUL, which PostgreSQL cannot hold."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if _is_longer_than(request, settings.MAX_REQUEST_SIZE):
            return too_large(filesizeformat(settings.MAX_REQUEST_SIZE))
        if "\0" in request.path:
            return error_page(
                404, gettext("Page not found"), gettext("There is nothing at this address.")
            )
        if "%00" in request.META.get("QUERY_STRING", ""):
            request.GET = _without_nul(request.GET)  # type: ignore[assignment]
        request.COOKIES = {name: v for name, v in request.COOKIES.items() if "\0" not in v}
        return self.get_response(request)

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        # A view that is exempt from CSRF takes no form, and may want the raw body.
        if request.method == "POST" and not getattr(view, "csrf_exempt", False):
            encoded = request.content_type == "application/x-www-form-urlencoded"
            is_long = encoded and _is_longer_than(request, settings.MAX_LEARNER_FORM_SIZE)
            if is_long and not _is_staff(request):
                return too_much_text(settings.MAX_LEARNER_FORM_SIZE)
            in_slices = encoded and _is_longer_than(request, SLICE)
            fields = read_form(request.body) if in_slices else request.POST
            request.POST = _without_nul(fields)  # type: ignore[assignment]
        return None
