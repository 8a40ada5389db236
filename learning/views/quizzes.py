from urllib.parse import urlunsplit

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.signing import BadSignature
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import trigger_client_event

from courses.models import Lesson
from learning.lookup import get_lesson
from learning.quiz_state import quiz_state, topic_results
from learning.responses import HtmxRequest, go_to
from learning.visitors import keep_answers, taker_of
from quizzes import attempts
from quizzes.display import attempt_html
from quizzes.sheets import Ticket

EXPIRED = "Your sign-in has expired. Sign in again: your answers are kept."
OTHER_USER = "You have signed in since this quiz was opened. Check your answers and submit again."
CLOSED = "This lesson is no longer open to you, so that answer was not saved."


def read_ticket(request: HttpRequest) -> Ticket | None:
    try:
        return Ticket.unsign(request.POST.get("ticket", ""))
    except BadSignature:
        return None


@require_http_methods(["GET", "POST"])
@cache_control(private=True, no_store=True)
def quiz(request: HtmxRequest, course_slug: str, lesson_slug: str) -> HttpResponse:
    """Take "Start", "Save answers" and "Submit". GET is "Try again", which stores nothing."""
    ticket = read_ticket(request)
    if ticket and ticket.learner_id and not request.user.is_authenticated:
        keep_answers(request, ticket, request.POST)
        messages.info(request, EXPIRED)
        return redirect_to_login(reverse("learning:lesson", args=[course_slug, lesson_slug]))
    lesson = get_lesson(request, course_slug, lesson_slug)
    if request.method == "GET":
        return _show(request, lesson, again=True)
    try:
        _act(request, lesson, ticket)
    except attempts.NothingAnswered as refusal:
        return _show(request, lesson, again=True, notice=str(refusal))
    except attempts.Refused as refusal:
        if ticket:
            keep_answers(request, ticket, request.POST)
        messages.warning(request, str(refusal))
        return go_to(request, lesson.get_absolute_url())
    return _show(request, lesson)


def _act(request: HttpRequest, lesson: Lesson, ticket: Ticket | None) -> None:
    if ticket is None or ticket.lesson_id != lesson.pk:
        raise attempts.Refused(attempts.CHANGED)
    if ticket.learner_id != request.user.pk:
        raise attempts.Refused(OTHER_USER)
    taker = taker_of(request, create=True)
    if "start" in request.POST:
        attempts.start_attempt(taker, lesson, ticket)
    elif "save" in request.POST:
        attempts.save_answers(taker, ticket, request.POST, everything=True)
    else:
        attempts.submit_attempt(taker, lesson, ticket, request.POST)


def _show(
    request: HtmxRequest, lesson: Lesson, *, again: bool = False, notice: str = ""
) -> HttpResponse:
    """Redraw the quiz in place if the page has the same places for it. Else show the lesson."""
    revision = lesson.live_revision
    same_page = (request.POST or request.GET).get("page") == str(revision.pk)
    if request.htmx and same_page and revision.question_count and not revision.rules.minutes:
        context = {"quiz": quiz_state(request, lesson, again=again), "lesson": lesson}
        response = render(request, "learning/quiz.html#update", context | {"notice": notice})
        return trigger_client_event(response, "progress") if revision.require else response
    url = lesson.get_absolute_url()
    if notice:
        messages.warning(request, notice)
        return go_to(request, f"{url}?again")
    # htmx loads no page if only the fragment of its address changes.
    query = ["again"] * again + [f"revision={revision.pk}"] * bool(request.htmx)
    answering = again or "start" in request.POST or "save" in request.POST
    place = "p-slot0" if answering else "p-quiz-status"
    return go_to(request, urlunsplit(("", "", url, "&".join(query), place)))


@require_POST
def save(request: HtmxRequest, course_slug: str, lesson_slug: str) -> HttpResponse:
    """Store answers as they are given. A refusal's body says why, in words for the learner."""
    ticket = read_ticket(request)
    if ticket is None:
        return _refuse(attempts.CHANGED, 400)
    if ticket.learner_id != request.user.pk:
        keep_answers(request, ticket, request.POST)
        return _refuse(OTHER_USER if request.user.is_authenticated else EXPIRED, 401)
    try:
        # An attempt of one's own needs no other right.
        if not attempts.save_answers(taker_of(request, create=True), ticket, request.POST):
            _save_first(request, get_lesson(request, course_slug, lesson_slug), ticket)
    except attempts.Refused as refusal:
        return _refuse(str(refusal), 409)
    except Http404:
        return _refuse(CLOSED, 404)
    return HttpResponse(status=204)


def _save_first(request: HttpRequest, lesson: Lesson, ticket: Ticket) -> None:
    """The first answer makes the attempt, unless it has a clock, which only "Start" sets going."""
    if lesson.pk != ticket.lesson_id or lesson.live_revision.rules.minutes:
        raise attempts.Refused(attempts.CHANGED)
    attempts.start_attempt(taker_of(request), lesson, ticket)
    if not attempts.save_answers(taker_of(request), ticket, request.POST):
        raise attempts.Refused(attempts.CHANGED)


def _refuse(reason: str, status: int) -> HttpResponse:
    return HttpResponse(reason, status=status, content_type="text/plain; charset=utf-8")


@require_safe
@cache_control(private=True, no_store=True)
def attempt(request: HtmxRequest, course_slug: str, lesson_slug: str, number: int) -> HttpResponse:
    lesson = get_lesson(request, course_slug, lesson_slug)
    history = attempts.history_of(taker_of(request), lesson)
    attempt = next((attempt for attempt in history.attempts if attempt.number == number), None)
    if attempt is None:
        raise Http404
    if not attempt.submitted_at:
        return redirect(lesson)
    show_key = history.may_see_key
    context = {
        "lesson": lesson,
        "attempt": attempt,
        "show_key": show_key,
        "questions": attempt_html(attempt, show_key),
    }
    if attempt.deadline:
        context["topics"] = topic_results(lesson, attempts.answers_of(attempt), show_key=show_key)
    return render(request, "learning/attempt.html", context)
