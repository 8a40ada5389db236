from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.links import is_local_only, reset_link
from accounts.models import User
from courses.locks import lock_course
from courses.models import Lesson, Role
from courses.standings import catch_up
from learning.grades import grade_of
from quizzes.allowances import grant_attempts, grant_minutes
from quizzes.attempts import history_of
from quizzes.history import History, Taker
from teaching.access import Scope, get_scope
from teaching.allowances import limited_quizzes
from teaching.classes.invitations import may_reset
from teaching.regrades.forms import AttemptsForm, MinutesForm
from teaching.reports.attention import Attention
from teaching.reports.learners import read_learners
from teaching.reports.timeline import read_work
from teaching.templatetags.reports import moment


def _get_learner(request: HttpRequest, course: str, learner_id: int) -> tuple[Scope, User]:
    scope = get_scope(request, course)
    return scope, get_object_or_404(scope.everyone.learners(), pk=learner_id)


@require_safe
def learner(request: HttpRequest, course: str, learner_id: int) -> HttpResponse:
    scope, person = _get_learner(request, course, learner_id)
    own = scope.everyone.only([person.pk])
    catch_up(own.standings(), scope.course.pk, own.lessons)
    [standing] = read_learners(own, [person.pk])
    work, events = read_work(own)
    context = {
        "scope": scope,
        "standing": standing,
        "place": person.roles.filter(course=scope.course, kind=Role.Kind.LEARNER).first(),
        "reasons": Attention(own).reasons(standing),
        "grade": grade_of(scope.course, person.pk),
        "work": work,
        "events": events,
        "limited": [
            (quiz, history, _minutes_form(history))
            for quiz, history in limited_quizzes(scope.course, person)
        ],
        "has_code": person.exercise_work.filter(lesson__course=scope.course).exists(),
        "may_reset": may_reset(scope.user, person, scope.course),
    }
    return render(request, "teaching/learner.html", context)


@require_POST
def allowance(request: HttpRequest, course: str, learner_id: int, lesson: str) -> HttpResponse:
    scope, person = _get_learner(request, course, learner_id)
    quiz = scope.get_quiz(lesson)
    if faults := _grant(person, quiz, request.POST):
        messages.error(request, f"Nothing was granted. {faults}")
    else:
        messages.success(request, f"Saved for {person.display_name} in {quiz}.")
        if closes_at := history_of(Taker(person.pk), quiz).closes_at:
            advice = "To move that, give them their own times."
            messages.info(request, f"Its close for them stays {moment(closes_at)}. {advice}")
    return redirect("teaching:learner", course, learner_id)


def _minutes_form(history: History, data: QueryDict | None = None) -> MinutesForm:
    return MinutesForm(data, initial={"minutes": history.extra_minutes}, auto_id=False)


@transaction.atomic
def _grant(person: User, quiz: Lesson, data: QueryDict) -> str:
    """Return what is wrong with the form, if anything."""
    lock_course(quiz.course)
    if "attempts" in data:
        if not (attempts := AttemptsForm(data)).is_valid():
            return "Extra attempts are a whole number."
        grant_attempts(person, quiz, attempts.cleaned_data["attempts"])
        return ""
    history = history_of(Taker(person.pk), quiz)
    minutes = _minutes_form(history, data)
    if minutes.is_valid():
        grant_minutes(person, quiz, minutes.cleaned_data["minutes"])
        return ""
    if minutes.non_field_errors():
        return f"Someone else has just set the extra time to {history.extra_minutes} minutes."
    return "Extra time is from 0 to 1,440 whole minutes."


@never_cache
@require_POST
def reset(request: HttpRequest, course: str, learner_id: int) -> HttpResponse:
    scope, person = _get_learner(request, course, learner_id)
    if not may_reset(scope.user, person, scope.course):
        raise PermissionDenied("Only an administrator can reset this learner’s password.")
    context = {"person": person, "link": reset_link(request, person)}
    context["local_only"] = is_local_only(request)
    return render(request, "teaching/reset.html", {"scope": scope, **context})
