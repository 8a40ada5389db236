"""Where each learner stands in a quiz right now."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from django.db.models import Count, Max, Q
from django.utils import timezone

from accounts.models import User
from courses.models import Lesson
from courses.schedule.closes import read_closes
from courses.schedule.windows import has_passed
from quizzes.models import Attempt
from teaching.cohorts import Cohort

QUIET = timedelta(minutes=10)


class State(StrEnum):
    """The most urgent first."""

    QUIET = "Gone quiet"
    NOT_STARTED = "Not started"
    WORKING = "Working"
    MISSED = "Missed"
    SUBMITTED = "Submitted"


@dataclass
class Seat:
    learner: User
    closes_at: datetime | None
    attempt: Attempt | None = None  # the latest
    answered: int = 0
    asked: int = 0
    active_at: datetime | None = None

    @property
    def state(self) -> State:
        if self.attempt is None:
            return State.MISSED if has_passed(self.closes_at) else State.NOT_STARTED
        if self.attempt.submitted_at:
            return State.SUBMITTED
        return (
            State.QUIET if self.active_at and has_passed(self.active_at + QUIET) else State.WORKING
        )

    @property
    def after_close(self) -> bool:
        """As when they sat it before they joined, or the close was moved."""
        return bool(self.attempt and self.closes_at and self.attempt.started_at > self.closes_at)


def read_seats(cohort: Cohort, lesson: Lesson) -> list[Seat]:
    learners = list(cohort.learners().only("name", "email"))
    closes = read_closes([each.pk for each in learners], lesson.windows.all())
    seats = {each.pk: Seat(each, closes.get((each.pk, lesson.pk))) for each in learners}
    attempts = cohort.own(lesson.attempts.all())
    for attempt in attempts.order_by("number"):
        if seat := seats.get(attempt.learner_id or 0):
            seat.attempt = attempt
    work = attempts.open().annotate(
        answered=Count("answers", filter=~Q(answers__response=[])),
        asked=Count("answers"),
        last=Max("answers__given_at"),
    )
    rows = work.values_list("learner", "started_at", "answered", "asked", "last")
    for learner_id, started_at, answered, asked, last in rows:
        if seat := seats.get(learner_id):
            seat.answered, seat.asked = answered, asked
            seat.active_at = min(max(started_at, last or started_at), timezone.now())
    urgency = list(State).index
    return sorted(
        seats.values(), key=lambda s: (urgency(s.state), s.learner.display_name.casefold())
    )


def count_states(seats: list[Seat]) -> list[tuple[State, int]]:
    counts = Counter(seat.state for seat in seats)
    return [(state, counts[state]) for state in State]
