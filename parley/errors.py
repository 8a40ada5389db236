"""Error pages. They use no session and no database, which may be what has failed."""

import errno
import sys

from django.conf import settings
from django.core import exceptions
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import filesizeformat, floatformat
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext as _


def error_page(status: int, title: str, advice: str) -> HttpResponse:
    context = {"title": title, "advice": advice, "site_name": settings.SITE_NAME}
    page = render_to_string("500.html", context)
    return HttpResponse(page, status=status, headers={"Cache-Control": "no-store"})


def too_large(limit: str) -> HttpResponse:
    advice = _("Nothing was saved. The limit is %(limit)s. Go back and send less.")
    return error_page(413, _("That is too much to send at once"), advice % {"limit": limit})


def too_much_text(size: int) -> HttpResponse:
    return too_large(_("%(size)s of text") % {"size": filesizeformat(size)})


def too_slow(request: HttpRequest) -> HttpResponse:
    with translation.override(translation.get_language_from_request(request)):  # no middleware ran
        advice = _("Nothing was saved. Check your connection, then go back and send it again.")
        return error_page(408, _("Your request stopped arriving"), advice)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    match exception:
        case exceptions.RequestDataTooBig():
            return too_much_text(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
        case exceptions.TooManyFieldsSent():
            count = floatformat(settings.DATA_UPLOAD_MAX_NUMBER_FIELDS, "g")
            return too_large(_("%(count)s fields") % {"count": count})
        case exceptions.TooManyFilesSent():
            count = floatformat(settings.DATA_UPLOAD_MAX_NUMBER_FILES, "g")
            return too_large(_("%(count)s files") % {"count": count})
        case exceptions.DisallowedHost():
            advice = _("Whoever runs it can set PARLEY_URL to the address that people use.")
            return error_page(400, _("This site does not answer to that name"), advice)
    return error_page(400, _("Parley could not read that request"), _("Go back and try again."))


def server_error(request: HttpRequest | None) -> HttpResponse:
    error = sys.exception()
    if isinstance(error, OperationalError | InterfaceError | OSError):
        full = getattr(error, "errno", None) == errno.ENOSPC or "disk is full" in str(error)
        if full or not isinstance(error, OSError):
            cause = _("The server’s disk is full") if full else _("Parley cannot use its database")
            advice = _("What you just sent may not have been saved. Reload this page in a moment.")
            response = error_page(503, cause, advice)
            response["Retry-After"] = "5"
            return response
    advice = _("The fault is Parley’s and has been logged. Go back and try again.")
    return error_page(500, _("Something went wrong"), advice)
