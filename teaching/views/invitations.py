"""Inviting a roster, and getting the links to people: by mail, or on the class's sheet."""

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
from courses.forms import read_id
from courses.models import Role
from teaching.classes.invitations import send_invitations
from teaching.models import Invitation
from teaching.reports.downloads import as_text, csv_response
from teaching.rosters.changes import apply, compare
from teaching.rosters.forms import ColumnsForm, RosterForm
from teaching.rosters.people import Roster, read_roster
from teaching.views.classes import back_to, get_class, show_class
from teaching.views.confirming import fingerprint, is_confirmed


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def roster(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    scope, course_class = get_class(request, course, class_id)
    if request.method != "POST":
        return back_to(course_class)
    form = RosterForm(request.POST, request.FILES)
    if not form.is_valid():
        return show_class(request, scope, course_class, roster_form=form)
    columns_form = ColumnsForm(form.table, form.layout, request.POST)
    read = read_roster(form.layout, columns_form.columns())
    revoke_replaced = request.POST.get("revoke_replaced", "on")
    revoke_unlisted = request.POST.get("revoke_unlisted")

    changes = compare(read.people, course_class)
    revoked = changes.replaced if revoke_replaced else []
    if revoke_unlisted:
        revoked = revoked + changes.unlisted
    # The second half of a double click finds everything done.
    done = "confirm" in request.POST and not (changes.new or changes.corrected or revoked)
    if read.people and (done or is_confirmed(request, changes.state)):
        new = apply(changes, revoked, scope.user)
        send(request, new)
        _report(request, read, len(new), len(changes.corrected), len(revoked))
        if new:
            return redirect("teaching:invitations", course, class_id)
        return back_to(course_class)

    context = {
        "scope": scope,
        "class": course_class,
        "form": form,
        "columns_form": columns_form,
        "left_out": read.left_out,
        "changes": changes,
        "revoke_replaced": revoke_replaced,
        "revoke_unlisted": revoke_unlisted,
        "confirm": fingerprint(changes.state),
    }
    return render(request, "teaching/roster.html", context)


def _report(request: HttpRequest, read: Roster, new: int, corrected: int, revoked: int) -> None:
    if corrected:
        messages.success(request, f"Corrected {corrected} learner{pluralize(corrected)}.")
    if revoked:
        messages.success(request, f"Revoked {revoked} invitation{pluralize(revoked)}.")
    if not (new or corrected or revoked):
        messages.info(request, "The class already matches this list.")
    if count := len(read.left_out):
        messages.warning(request, f"Left out {count} row{pluralize(count)}.")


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
        pending.filter(pk=read_id(request.POST.get("revoke", ""))).delete()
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
    headings = "name", "email", "link", "student_id"
    return csv_response(f"{course}-invitations.csv", [headings, *rows])
