"""What a lesson's quiz shows to one person: a form, a result, or the rules before a start."""

import math
from dataclasses import dataclass, field
from typing import Any

from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone
from django.utils.safestring import SafeString

from courses.models import Lesson
from learning.visitors import take_kept_answers, taker_of
from quizzes.attempts import answers_of, history_of, pass_mark_of
from quizzes.display import question_html, scores_by_topic
from quizzes.history import History, is_restricted
from quizzes.models import Answer, Attempt
from quizzes.readiness import topic_of
from quizzes.sheets import Ticket, deal, drawn_count


@dataclass
class QuizState:
    history: History
    pass_mark: float
    places: int  # where the lesson has a question
    url: str
    answers: list[Answer] = field(default_factory=list)
    ticket: str = ""  # set while the quiz can be started or answered
    result: Attempt | None = None
    show_key: bool = False
    in_place: bool = True  # the answers come from the revision on the page
    unsaved: bool = False  # the answers were kept through a sign-in
    needs_sign_in: bool = False
    size: int = 0
    topics: list[dict[str, Any]] = field(default_factory=list)

    @property
    def timed(self) -> bool:
        """An attempt under way keeps the clock, or the lack of one, that it began with."""
        attempt = self.history.open
        return bool(attempt.deadline if attempt else self.history.minutes)

    @property
    def attempts_left(self) -> str:
        left = self.history.left
        return "" if left is None else f"{left or 'No'} attempt{pluralize(left)} left."

    @property
    def seconds_left(self) -> int | None:
        attempt = self.history.open
        if attempt is None or attempt.deadline is None:
            return None
        return max(1, math.ceil((attempt.deadline - timezone.now()).total_seconds()))

    def slots(self) -> list[SafeString]:
        """Return the HTML for each place in the lesson. Older wording fills them in turn."""
        slots = [SafeString()] * self.places
        closed, exam = self.result is not None, self.seconds_left is not None
        for index, answer in enumerate(self.answers):
            place = answer.position if self.in_place else min(index, self.places - 1)
            slots[place] += question_html(
                answer, index + 1, closed=closed, show_key=self.show_key, exam=exam
            )
        return slots


def quiz_state(request: HttpRequest, lesson: Lesson, *, again: bool = False) -> QuizState:
    """With `again`, a new attempt takes the place of the last result."""
    revision, history = lesson.live_revision, history_of(taker_of(request), lesson)
    url = reverse("learning:quiz", args=[lesson.course.slug, lesson.slug])
    state = QuizState(history, pass_mark_of(lesson), revision.question_count, url)
    state.size = drawn_count(revision.rules, revision.question_sections)
    kept = take_kept_answers(request, lesson, history.open)
    again = again or (bool(kept) and not history.minutes)

    if is_restricted(revision.rules) and not request.user.is_authenticated:
        state.needs_sign_in = True
    elif attempt := history.open:
        ticket = Ticket(lesson.pk, attempt.revision_id, attempt.number, request.user.pk)
        state.ticket = ticket.sign()
        state.answers, state.in_place = answers_of(attempt), attempt.revision_id == revision.pk
    elif history.attempts and (not again or history.left == 0):
        _show_result(state, lesson, history.attempts[-1])
    else:
        ticket = Ticket(lesson.pk, revision.pk, history.next_number, request.user.pk)
        state.ticket = ticket.sign()
        state.answers = [] if history.minutes else deal(ticket, revision.rules)

    for answer in state.answers if state.ticket else []:
        if picked := kept.get(str(answer.version_id)):
            answer.picked, state.unsaved = picked, True
    return state


def _show_result(state: QuizState, lesson: Lesson, attempt: Attempt) -> None:
    state.result, state.show_key = attempt, state.history.may_see_key
    state.answers, state.in_place = answers_of(attempt), attempt.revision_id == lesson.published_id
    if attempt.deadline:
        state.topics = topic_results(lesson, state.answers, show_key=state.show_key)


def topic_results(lesson: Lesson, answers: list[Answer], *, show_key: bool) -> list[dict[str, Any]]:
    """Return each topic's score with the lessons that teach it."""
    course = lesson.course
    scores = scores_by_topic(answers, course.topics, lesson.live_revision.topic, show_key=show_key)
    others = course.lessons.live().exclude(pk=lesson.pk).in_order()
    rows = others.values("slug", "title", "published__topic")
    return [
        {
            "name": name,
            "right": right,
            "total": total,
            "lessons": [row for row in rows if topic_of([name], "", row["published__topic"])],
        }
        for name, right, total in scores
    ]
