from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.links import is_local_only, reset_link
from accounts.models import User
from quizzes.attempts import grant
from quizzes.display import attempt_html
from teaching.access import Scope, get_scope
from teaching.attention import reasons_by_learner
from teaching.forms import GrantForm
from teaching.invitations import may_reset
from teaching.standings import read_standings
from teaching.timeline import read_work


def _get_learner(request: HttpRequest, course: str, learner_id: int) -> tuple[Scope, User]:
    scope = get_scope(request, course)
    return scope, get_object_or_404(scope.everyone.learners(), pk=learner_id)


@require_http_methods(["GET", "HEAD", "POST"])
def learner(request: HttpRequest, course: str, learner_id: int) -> HttpResponse:
    scope, person = _get_learner(request, course, learner_id)
    limited = {
        lesson.pk: lesson
        for lesson in scope.course.lessons.live().in_order().select_related("published")
        if lesson.live_revision.rules.attempts or lesson.live_revision.rules.minutes
    }
    quizzes = [(id_, lesson.title) for id_, lesson in limited.items()]
    form = GrantForm(quizzes, request.POST if request.method == "POST" else None)
    if form.is_valid():
        data = form.cleaned_data
        lesson = limited[data["lesson"]]
        grant(person, lesson, attempts=data["attempts"] or 0, minutes=data["minutes"] or 0)
        messages.success(request, f"Granted to {person.display_name} for {lesson}.")
        return redirect(request.path)

    own = scope.everyone.only([person.pk])
    [standing] = read_standings(own)
    work, events = read_work(own, standing)
    context = {
        "scope": scope,
        "standing": standing,
        "reasons": reasons_by_learner(own, [standing]).get(person.pk),
        "work": work,
        "events": events,
        "form": form if limited or form.is_bound else None,
        "may_reset": may_reset(scope.user, person, scope.course),
    }
    return render(request, "teaching/learner.html", context)


@never_cache
@require_POST
def reset(request: HttpRequest, course: str, learner_id: int) -> HttpResponse:
    scope, person = _get_learner(request, course, learner_id)
    if not may_reset(scope.user, person, scope.course):
        raise PermissionDenied("Only an administrator can reset this learner’s password.")
    context = {"person": person, "link": reset_link(request, person)}
    context["local_only"] = is_local_only(request)
    return render(request, "teaching/reset.html", {"scope": scope, **context})


@require_safe
def attempt(request: HttpRequest, course: str, attempt_id: int) -> HttpResponse:
    scope = get_scope(request, course)
    attempts = scope.everyone.attempts().select_related("learner", "lesson", "revision")
    found = get_object_or_404(attempts, pk=attempt_id)
    context = {
        "attempt": found,
        "body": attempt_html(found, show_key=True),
        "changes": found.score_changes.select_related("regrade__author").order_by("pk"),
    }
    return render(request, "teaching/attempt.html", {"scope": scope, **context})
