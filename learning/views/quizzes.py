from urllib.parse import urlencode

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import trigger_client_event

from courses.models import Lesson
from learning.access import get_lesson, taker_of
from learning.htmx import HtmxRequest, go_to
from learning.kept_answers import keep_answers
from learning.quiz_display import Step, quiz_state, seconds_left, topic_results
from learning.quiz_form import (
    EXPIRED,
    OTHER_USER,
    PostedQuiz,
    in_milliseconds,
    posted_changes,
    read_ticket,
    seen_fields,
)
from quizzes import attempts
from quizzes.attempts import CHANGED, NothingAnswered, NotTaken
from quizzes.display import attempt_html
from quizzes.history import History

CLOSED = _("This lesson is no longer open to you, so that answer was not saved.")


@require_http_methods(["GET", "POST"])
@cache_control(private=True, no_store=True)
def quiz(request: HtmxRequest, course_slug: str, lesson_slug: str) -> HttpResponse:
    """Take "Start", "Save answers" and "Submit". GET is "Try again", which stores nothing."""
    ticket = read_ticket(request.POST)
    if ticket and ticket.learner_id and not request.user.is_authenticated:
        keep_answers(request, ticket)
        messages.info(request, EXPIRED)
        return redirect_to_login(reverse("learning:lesson", args=[course_slug, lesson_slug]))
    lesson = get_lesson(request, course_slug, lesson_slug)
    if request.method == "GET":
        return _show(request, lesson, Step.AGAIN)
    try:
        return _act(request, PostedQuiz.of(request, lesson, ticket))
    except NothingAnswered as refusal:
        return _show(request, lesson, Step.AGAIN, notice=str(refusal))
    except NotTaken as refusal:
        if ticket:
            keep_answers(request, ticket)
        messages.warning(request, str(refusal))
        return go_to(request, lesson.get_absolute_url())


def _act(request: HtmxRequest, posted: PostedQuiz) -> HttpResponse:
    if "start" in request.POST:
        posted.start()
        return _show(request, posted.lesson, Step.AGAIN)
    if "save" in request.POST:
        posted.save()
        return _show(request, posted.lesson, Step.AGAIN)
    history = posted.submit(anyway="anyway" in request.POST)
    unconfirmed = history.open and history.open.number == posted.ticket.number
    return _show(request, posted.lesson, Step.CONFIRM if unconfirmed else Step.RESULT, history)


def _show(
    request: HtmxRequest,
    lesson: Lesson,
    step: Step,
    history: History | None = None,
    notice: str = "",
) -> HttpResponse:
    """Redraw the quiz in place if the page has the same places for it. Else show the lesson."""
    revision = lesson.live_revision
    same_page = (request.POST or request.GET).get("page") == str(revision.pk)
    same_clock = step == Step.CONFIRM or not (revision.rules.minutes or "timed" in request.POST)
    if request.htmx and same_page and same_clock and revision.question_count:
        state = quiz_state(request, lesson, step, history)
        context = {"quiz": state, "lesson": lesson, "notice": notice}
        response = render(request, "learning/quiz.html#update", context)
        return trigger_client_event(response, "progress") if revision.require else response
    if notice:
        messages.warning(request, notice)
    query: dict[str, object] = {}
    if step == Step.CONFIRM or (step == Step.AGAIN and (notice or request.method == "GET")):
        query[step] = 1
    if request.htmx:  # which loads no page if only the fragment of its address changes
        query["at"] = in_milliseconds(timezone.now())
    url = f"{lesson.get_absolute_url()}?{urlencode(query)}".removesuffix("?")
    place = "p-slot0" if step == Step.AGAIN else "p-quiz-status"
    return go_to(request, url if notice else f"{url}#{place}")


@require_POST
def save(request: HtmxRequest, course_slug: str, lesson_slug: str) -> HttpResponse:
    """Store answers as they are given. A refusal's body says why, in words for the learner."""
    ticket = read_ticket(request.POST)
    if ticket is None:
        return _refuse(CHANGED, 400)
    if ticket.learner_id not in (None, request.user.pk):
        keep_answers(request, ticket)
        return _refuse(OTHER_USER if request.user.is_authenticated else EXPIRED, 401)
    try:
        # An attempt of one's own needs no other right.
        own = ticket.learner_id == request.user.pk
        if not (own and attempts.save_answers(taker_of(request), ticket, posted_changes(request))):
            PostedQuiz.of(request, get_lesson(request, course_slug, lesson_slug), ticket).save()
    except NotTaken as refusal:
        return _refuse(str(refusal), 409)
    except Http404:
        return _refuse(CLOSED, 404)
    return HttpResponse(status=204)


def _refuse(reason: str | Promise, status: int) -> HttpResponse:
    return HttpResponse(str(reason), status=status, content_type="text/plain; charset=utf-8")


@require_safe
@cache_control(private=True, no_store=True)
def state(request: HtmxRequest, course_slug: str, lesson_slug: str) -> HttpResponse:
    """Tell an open page of what has changed elsewhere: the time allowed, and the answers."""
    ticket = read_ticket(request.GET)
    if ticket is None:
        return _refuse(CHANGED, 400)
    if ticket.learner_id != request.user.pk:
        raise Http404
    attempt = taker_of(request).attempt_shown_by(ticket)
    if attempt is None or attempt.submitted_at or attempt.is_late:
        return JsonResponse({"open": False})
    seen = seen_fields(attempt.paper)
    return JsonResponse({"open": True, "seconds": seconds_left(attempt), "seen": seen})


@require_safe
@cache_control(private=True, no_store=True)
def attempt(request: HtmxRequest, course_slug: str, lesson_slug: str, number: int) -> HttpResponse:
    lesson = get_lesson(request, course_slug, lesson_slug)
    history = attempts.history_of(taker_of(request), lesson)
    attempt = history.numbered(number)
    if attempt is None:
        raise Http404
    if not attempt.submitted_at:
        return redirect(lesson)
    show_key = history.may_see_key
    report_url = reverse("learning:report_problem", args=[course_slug, lesson_slug])
    context = {
        "lesson": lesson,
        "attempt": attempt,
        "history": history,
        "questions": attempt_html(attempt, show_key, report_url if attempt.learner_id else ""),
    }
    if attempt.clock_ends_at:
        context["topics"] = topic_results(lesson, attempt.paper, show_key=show_key)
    return render(request, "learning/attempt.html", context)
