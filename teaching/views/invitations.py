"""Getting invitations to people: by mail, or on a class's sheet."""

from collections.abc import Iterable
from functools import partial

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from accounts.links import absolute_url, is_local_only
from courses.models import Role
from teaching.classes.invitations import send_invitations
from teaching.models import Invitation
from teaching.reports.downloads import as_text, csv_line, csv_response
from teaching.views.classes import get_class
from teaching.views.confirming import ids_in


def send(request: HttpRequest, new: list[Invitation]) -> None:
    """Mail new invitations if the site can, and say what happened."""
    mail = settings.MAIL_ENABLED and new
    unsent = send_invitations(new, partial(absolute_url, request)) if mail else 0
    if done := len(new) - unsent:
        outcome = "mailed." if mail else "made. This site sends no mail: hand over each link."
        messages.success(request, f"{done} invitation{pluralize(done)} {outcome}")
    if unsent:
        messages.error(request, f"{unsent} could not be mailed. Hand over the links below.")


def with_links(request: HttpRequest, pending: Iterable[Invitation]) -> list[tuple[Invitation, str]]:
    origin = absolute_url(request, "")
    return [
        (each, origin + each.get_absolute_url() if each.shows_link_to(request.user) else "")
        for each in pending
    ]


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def sheet(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    scope, course_class = get_class(request, course, class_id)
    pending = course_class.invitations.pending().filter(kind=Role.Kind.LEARNER)
    if request.method == "POST":
        pending.filter(pk__in=ids_in(request, "revoke")).delete()
        messages.success(request, "That invitation no longer works.")
        return redirect(request.path)
    context = {"rows": with_links(request, pending), "local_only": is_local_only(request)}
    return render(
        request, "teaching/sheet.html", {"scope": scope, "class": course_class, **context}
    )


@require_safe
def sheet_csv(request: HttpRequest, course: str, class_id: int) -> StreamingHttpResponse:
    _, course_class = get_class(request, course, class_id)
    pending = with_links(request, course_class.invitations.pending().filter(kind=Role.Kind.LEARNER))
    rows = [
        (as_text(each.name), as_text(each.email), link, as_text(each.student_id))
        for each, link in pending
    ]
    lines = map(csv_line, [("name", "email", "link", "student_id"), *rows])
    return csv_response(f"{course}-invitations.csv", lines)
