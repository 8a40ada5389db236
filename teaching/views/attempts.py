"""One attempt as its learner saw it, and changing a mark in it."""

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from quizzes.display import question_html
from quizzes.models import Attempt, Override
from teaching.access import Scope, get_scope
from teaching.regrades.applying import lock_quiz, override_mark
from teaching.regrades.forms import OverrideForm


@require_http_methods(["GET", "HEAD", "POST"])
def attempt(request: HttpRequest, course: str, attempt_id: int) -> HttpResponse:
    scope = get_scope(request, course)
    attempts = scope.everyone.attempts().submitted().select_related("learner", "lesson", "revision")
    found = get_object_or_404(attempts, pk=attempt_id)
    faulty = _override(request, scope, found) if request.method == "POST" else None
    if request.method == "POST" and faulty is None:
        messages.success(request, "The mark is saved.")
        return redirect(request.path)
    rows = []
    for number, answer in enumerate(found.paper, start=1):
        html = question_html(answer, number, closed=True, show_key=True, own=False)
        own = faulty if faulty and faulty.answer.position == answer.position else None
        rows.append((answer, html, own or OverrideForm(answer)))
    overrides = Override.objects.filter(answer__attempt=found)
    context = {
        "scope": scope,
        "attempt": found,
        "rows": rows,
        "changes": found.score_changes.select_related("regrade__instructor").order_by("pk"),
        "overrides": overrides.select_related("instructor", "answer"),
    }
    return render(request, "teaching/attempt.html", context)


@transaction.atomic
def _override(request: HttpRequest, scope: Scope, attempt: Attempt) -> OverrideForm | None:
    """Return the form if it is faulty."""
    lock_quiz(attempt.lesson)
    attempt = Attempt.objects.locked().get(pk=attempt.pk)
    answers = {str(answer.position): answer for answer in attempt.paper}
    if (answer := answers.get(request.POST.get("position", ""))) is None:
        raise BadRequest("The form must name one of the attempt's answers.")
    form = OverrideForm(answer, request.POST)
    if not form.is_valid():
        return form
    override_mark(answer, form.credit, form.cleaned_data["reason"], scope.user)
    return None
