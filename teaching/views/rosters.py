"""A class's roster: its preview, and confirming it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from teaching.rosters.changes import apply, compare
from teaching.rosters.forms import ColumnsForm, RosterForm
from teaching.rosters.people import Roster, read_roster
from teaching.views.classes import back_to, get_class, show_class
from teaching.views.confirming import fingerprint, is_confirmed
from teaching.views.invitations import send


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
