"""One learner's page, and what an instructor does for them."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.links import is_local_only, reset_link
from accounts.models import User
from courses.models import Lesson
from learning.grades import grade_of
from learning.models import Excusal
from quizzes.allowances import grant_attempts, grant_minutes
from quizzes.attempts import history_of
from quizzes.history import History, Taker
from teaching.access import get_scope
from teaching.classes.invitations import may_reset
from teaching.forms import AttemptsForm, MinutesForm
from teaching.reports.attention import Attention
from teaching.reports.labs import live_labs
from teaching.reports.learners import read_learners
from teaching.reports.one_learner import limited_quizzes, read_work
from teaching.templatetags.reports import moment


@require_safe
def learner(request: HttpRequest, course: str, learner_id: int) -> HttpResponse:
    scope = get_scope(request, course)
    person = scope.get_learner(learner_id)
    own = scope.everyone.only([person.pk])
    own.catch_up()
    [standing] = read_learners(own, [person.pk])
    work, events = read_work(own)
    context = {
        "scope": scope,
        "standing": standing,
        "reasons": Attention(own).reasons(standing),
        "grade": grade_of(scope.course, person.pk),
        "work": work,
        "events": events,
        "limited": [
            (quiz, history, _minutes_form(history))
            for quiz, history in limited_quizzes(own, person.pk)
        ],
        "has_code": person.exercise_work.filter(lesson__course=scope.course).exists(),
        "may_reset": may_reset(scope.user, person, scope.course),
    }
    return render(request, "teaching/learner.html", context)


@require_POST
def allowance(request: HttpRequest, course: str, learner_id: int, lesson: str) -> HttpResponse:
    scope = get_scope(request, course)
    person = scope.get_learner(learner_id)
    quiz = scope.get_quiz(lesson)
    with scope.locked():
        faults = _grant(person, quiz, request.POST)
    if faults:
        messages.error(request, f"Nothing was granted. {faults}")
    else:
        messages.success(request, f"Saved for {person.display_name} in {quiz}.")
        if closes_at := history_of(Taker(person.pk), quiz).closes_at:
            advice = "To move that, give them their own times."
            messages.info(request, f"Its close for them stays {moment(closes_at)}. {advice}")
    return redirect("teaching:learner", course, learner_id)


def _minutes_form(history: History, data: QueryDict | None = None) -> MinutesForm:
    return MinutesForm(data, initial={"minutes": history.extra_minutes}, auto_id=False)


def _grant(person: User, quiz: Lesson, data: QueryDict) -> str:
    """Return what is wrong with the form, if anything."""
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
    scope = get_scope(request, course)
    person = scope.get_learner(learner_id)
    if not may_reset(scope.user, person, scope.course):
        raise PermissionDenied("Only an administrator can reset this learner’s password.")
    context = {"person": person, "link": reset_link(request, person)}
    context["local_only"] = is_local_only(request)
    return render(request, "teaching/reset.html", {"scope": scope, **context})


@require_POST
def excuse(request: HttpRequest, course: str, learner_id: int, lesson: str) -> HttpResponse:
    scope = get_scope(request, course)
    person = scope.get_learner(learner_id)
    quiz = scope.get_quiz(lesson)
    if "undo" in request.POST:
        Excusal.objects.filter(learner=person, lesson=quiz).delete()
        messages.success(request, f"“{quiz}” counts for {person.display_name} again.")
    else:
        Excusal.objects.get_or_create(learner=person, lesson=quiz)
        messages.success(request, f"{person.display_name} is excused from “{quiz}”.")
    return redirect("teaching:learner", course, learner_id)


@require_safe
def code(request: HttpRequest, course: str, learner_id: int) -> HttpResponse:
    """Their latest code for each exercise, as text. It never runs for an instructor."""
    scope = get_scope(request, course)
    person = scope.get_learner(learner_id)
    here = {"lesson__course": scope.course}
    work = {(each.lesson_id, each.exercise): each for each in person.exercise_work.filter(**here)}
    solved = set(person.lab_attempts.filter(success=True, **here).values_list("lesson_id", "lab"))
    rows = [
        {"lab": lab, "work": work[key], "solved": key in solved}
        for key, lab in live_labs(scope.everyone).items()
        if key in work
    ]
    return render(request, "teaching/code.html", {"scope": scope, "person": person, "rows": rows})
