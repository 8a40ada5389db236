"""What a lesson's quiz shows to one person: a form, a result, or the rules before a start."""

import math
from dataclasses import dataclass, field
from datetime import timedelta
from enum import StrEnum
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from courses.cache import fragment
from courses.models import Course, Lesson
from courses.schedule.windows import is_scheduled
from learning.access import taker_of
from learning.kept_answers import restore_answers, take_kept_answers
from learning.quiz_form import in_milliseconds, seen_fields
from markup.quiz.lesson_settings import drawn_count
from quizzes.attempts import history_of
from quizzes.dealing import Ticket, deal, draws_nothing
from quizzes.display import question_html, scores_by_topic
from quizzes.history import History, is_restricted
from quizzes.marking import pass_mark_of
from quizzes.models import Answer, Attempt
from quizzes.readiness import topic_of


class Step(StrEnum):
    """What the learner has asked to see. An attempt under way always shows."""

    RESULT = "result"  # the last one, if there is any
    AGAIN = "again"  # a new attempt in its place
    CONFIRM = "confirm"  # what is still open before "Submit anyway"


@dataclass
class QuizState:
    history: History
    pass_mark: float
    places: int  # where the lesson has a question
    url: str
    answers: list[Answer] = field(default_factory=list)
    ticket: Ticket | None = None  # set while the quiz can be started or answered
    result: Attempt | None = None
    show_key: bool = False
    in_place: bool = True  # the answers come from the revision on the page
    unsaved: bool = False  # the answers were kept through a sign-in
    confirming: bool = False
    needs_sign_in: bool = False
    all_void: bool = False  # so there is nothing to draw
    report_url: str = ""  # for someone who is signed in
    size: int = 0
    topics: list[dict[str, Any]] = field(default_factory=list)

    @property
    def timed(self) -> bool:
        """An attempt under way keeps the clock, or the lack of one, that it began with."""
        attempt = self.history.open
        return bool(attempt.clock_ends_at if attempt else self.history.minutes)

    @property
    def attempts_left(self) -> str:
        left = self.history.left
        if left is None or self.history.closed:
            return ""
        if not left:
            return _("No attempts left.")
        sentence = ngettext("%(count)s attempt left.", "%(count)s attempts left.", left)
        return sentence % {"count": left}

    @property
    def words(self) -> SafeString:
        return fragment("learning/quiz_words.html", {})

    @property
    def is_cut_short(self) -> bool:
        """An attempt begun now would meet the close before its minutes are up."""
        minutes, closes_at = self.history.minutes, self.history.closes_at
        return bool(
            minutes and closes_at and closes_at < timezone.now() + timedelta(minutes=minutes)
        )

    @property
    def seconds_left(self) -> int | None:
        return seconds_left(self.history.open) if self.history.open else None

    @property
    def seen(self) -> dict[str, str]:
        return seen_fields(self.answers)

    @property
    def now(self) -> int:
        return in_milliseconds(timezone.now())

    @property
    def unanswered(self) -> list[tuple[int, Answer]]:
        return [(n, answer) for n, answer in enumerate(self.answers, 1) if not answer.is_complete]

    @property
    def flagged(self) -> list[tuple[int, Answer]]:
        return [(n, answer) for n, answer in enumerate(self.answers, 1) if answer.flagged]

    def slots(self) -> list[SafeString]:
        """Return the HTML for each place in the lesson. Older wording fills them in turn."""
        slots = [SafeString()] * self.places
        closed, exam = self.result is not None, self.seconds_left is not None
        for index, answer in enumerate(self.answers):
            place = answer.position if self.in_place else min(index, self.places - 1)
            slots[place] += question_html(
                answer,
                index + 1,
                closed=closed,
                show_key=self.show_key,
                exam=exam,
                report_url=self.report_url,
            )
        return slots


def seconds_left(attempt: Attempt) -> int | None:
    """Only a timed quiz counts down. Another names its close."""
    if attempt.clock_ends_at is None or attempt.deadline is None:
        return None
    return max(1, math.ceil((attempt.deadline - timezone.now()).total_seconds()))


def running_clocks(request: HttpRequest, course: Course | None = None) -> list[Attempt]:
    """The signed-in user's timed attempts that are under way, in one course or in any."""
    assert request.user.pk
    running = Attempt.objects.filter(
        learner_id=request.user.pk, submitted_at=None, deadline__gt=timezone.now()
    )
    attempts = (
        running.exclude(clock_ends_at=None).order_by("deadline").prefetch_related("lesson__course")
    )
    return [each for each in attempts if course in (None, each.lesson.course)]


def quiz_state(
    request: HttpRequest, lesson: Lesson, step: Step = Step.RESULT, history: History | None = None
) -> QuizState:
    """Passing the `history` saves reading it, where its attempts are all that there is to know."""
    revision = lesson.live_revision
    if history is None or is_restricted(revision.rules) or is_scheduled(lesson.course):
        history = history_of(taker_of(request), lesson)
    url = reverse("learning:quiz", args=[lesson.course.slug, lesson.slug])
    state = QuizState(history, pass_mark_of(lesson), revision.question_count, url)
    if request.user.is_authenticated:
        state.report_url = f"{url.removesuffix('quiz/')}problem/"  # quicker than another `reverse`
    state.size = drawn_count(revision.rules, revision.question_sections)
    kept = take_kept_answers(request, lesson, history.open)
    again = step == Step.AGAIN or (bool(kept) and not history.minutes)

    if is_restricted(revision.rules) and not request.user.is_authenticated:
        state.needs_sign_in = True
    elif attempt := history.open:
        state.answers, state.in_place = attempt.paper, attempt.revision_id == revision.pk
        state.ticket = Ticket.of(attempt, [answer.position for answer in state.answers])
        state.confirming = step == Step.CONFIRM
    elif history.attempts and (not again or not history.may_start):
        _show_result(state, lesson, history.attempts[-1])
    elif history.closed:
        return state
    elif history.minutes:
        state.ticket = Ticket(lesson.pk, revision.pk, history.next_number, request.user.pk)
        state.all_void = draws_nothing(lesson)
    else:
        state.ticket, state.answers = deal(lesson, history.next_number, request.user.pk)
        state.all_void = not state.answers

    if state.ticket:
        state.unsaved = restore_answers(state.answers, kept)
    return state


def _show_result(state: QuizState, lesson: Lesson, attempt: Attempt) -> None:
    state.result, state.show_key = attempt, state.history.may_see_key
    state.answers, state.in_place = attempt.paper, attempt.revision_id == lesson.published_id
    if attempt.clock_ends_at:
        state.topics = topic_results(lesson, state.answers, show_key=state.show_key)


def topic_results(lesson: Lesson, answers: list[Answer], *, show_key: bool) -> list[dict[str, Any]]:
    """Return each topic's score with the lessons that teach it."""
    course = lesson.course
    scores = scores_by_topic(answers, course.topics, lesson.live_revision.topic, show_key=show_key)
    others = course.lessons.live().exclude(pk=lesson.pk).in_order()
    rows = others.values("slug", "title", "published__topic")
    return [
        {
            "score": score,
            "lessons": [row for row in rows if topic_of([score.name], "", row["published__topic"])],
        }
        for score in scores
    ]
