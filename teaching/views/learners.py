from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.links import is_local_only, reset_link
from accounts.models import User
from courses.models import Role
from quizzes.display import attempt_html
from teaching.access import Scope, get_scope
from teaching.allowances import limited_quizzes, set_allowance
from teaching.attention import reasons_by_learner
from teaching.forms import AllowanceForm
from teaching.invitations import may_reset
from teaching.standings import read_standings
from teaching.timeline import read_work


def _get_learner(request: HttpRequest, course: str, learner_id: int) -> tuple[Scope, User]:
    scope = get_scope(request, course)
    return scope, get_object_or_404(scope.everyone.learners(), pk=learner_id)


@require_safe
def learner(request: HttpRequest, course: str, learner_id: int) -> HttpResponse:
    scope, person = _get_learner(request, course, learner_id)
    own = scope.everyone.only([person.pk])
    [standing] = read_standings(own)
    work, events = read_work(own, standing)
    context = {
        "scope": scope,
        "standing": standing,
        "place": person.roles.filter(course=scope.course, kind=Role.Kind.LEARNER).first(),
        "reasons": reasons_by_learner(own, [standing]).get(person.pk),
        "work": work,
        "events": events,
        "limited": limited_quizzes(scope.course, person),
        "has_code": person.exercise_work.filter(lesson__course=scope.course).exists(),
        "may_reset": may_reset(scope.user, person, scope.course),
    }
    return render(request, "teaching/learner.html", context)


@require_POST
def allowance(request: HttpRequest, course: str, learner_id: int, lesson: str) -> HttpResponse:
    scope, person = _get_learner(request, course, learner_id)
    quiz, form = scope.get_quiz(lesson), AllowanceForm(request.POST)
    if form.is_valid():
        set_allowance(person, quiz, **form.cleaned_data)
        messages.success(request, f"Saved for {person.display_name} in {quiz}.")
    else:
        messages.error(request, "Nothing was granted. Extra time is from 0 to 1,440 whole minutes.")
    return redirect("teaching:learner", course, learner_id)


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
        "body": attempt_html(found, show_key=True, whose="Their"),
        "changes": found.score_changes.select_related("regrade__instructor").order_by("pk"),
    }
    return render(request, "teaching/attempt.html", {"scope": scope, **context})
