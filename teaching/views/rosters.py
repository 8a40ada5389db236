"""A class's roster: its preview, and the invitations that come of it."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from accounts.links import is_local_only
from courses.locks import lock_course
from courses.models import Role
from teaching.reports.downloads import as_text, csv_line, csv_response
from teaching.rosters.changes import apply, compare
from teaching.rosters.forms import ColumnsForm, RosterForm
from teaching.rosters.people import Roster, read_roster
from teaching.views.classes import back_to, get_class, show_class
from teaching.views.confirming import fingerprint, is_confirmed
from teaching.views.sending import ids_in, send, with_links

LEARNER = Role.Kind.LEARNER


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

    with transaction.atomic():
        lock_course(scope.course)
        changes = compare(read.people, course_class)
        revoked = changes.replaced if revoke_replaced else []
        if revoke_unlisted:
            revoked = revoked + changes.unlisted
        # The second half of a double click finds everything done.
        done = "confirm" in request.POST and not (changes.new or changes.corrected or revoked)
        confirmed = bool(read.people) and (done or is_confirmed(request, changes.state))
        new = apply(changes, revoked, scope.user) if confirmed else []
    if confirmed:
        send(request, new, len(new))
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


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def invitations(request: HttpRequest, course: str, class_id: int) -> HttpResponse:
    scope, course_class = get_class(request, course, class_id)
    pending = course_class.invitations.pending().filter(kind=LEARNER)
    if request.method == "POST":
        pending.filter(pk__in=ids_in(request, "revoke")).delete()
        messages.success(request, "That invitation no longer works.")
        return redirect(request.path)
    context = {"rows": with_links(request, pending), "local_only": is_local_only(request)}
    return render(
        request, "teaching/sheet.html", {"scope": scope, "class": course_class, **context}
    )


@require_safe
def invitations_csv(request: HttpRequest, course: str, class_id: int) -> StreamingHttpResponse:
    _, course_class = get_class(request, course, class_id)
    pending = with_links(request, course_class.invitations.pending().filter(kind=LEARNER))
    rows = [
        (as_text(each.name), as_text(each.email), link, as_text(each.student_id))
        for each, link in pending
    ]
    lines = map(csv_line, [("name", "email", "link", "student_id"), *rows])
    return csv_response(f"{course}-invitations.csv", lines)
