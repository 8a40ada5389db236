"""Where each learner stands: the one source of the report, the grid and the CSV."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple

from django.db.models import (
    Aggregate,
    Count,
    Exists,
    F,
    FilteredRelation,
    Max,
    Min,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Sum,
)
from django.db.models.functions import Coalesce

from playground.models import LabAttempt
from quizzes.models import Attempt
from quizzes.scores import percent
from teaching.cohorts import Cohort
from teaching.rows import Joined, as_time, raw_rows

FAILED_ATTEMPTS = 2
SCORE = Coalesce("share", 0.0)

# The first score, the best score, and whether any attempt passed. There can be a great many.
QuizResult = tuple[float, float, bool]


@dataclass(slots=True)
class Standing:
    id: int
    name: str
    email: str
    simulated: bool
    class_id: int | None
    class_name: str | None
    done: frozenset[int] = frozenset()
    mean_first: float | None = None
    mean_best: float | None = None
    failing: int | None = None  # a lesson whose quiz they keep failing
    last_active: datetime | None = None

    @property
    def display_name(self) -> str:
        return self.name or self.email

    def seen(self, moment: datetime) -> None:
        if self.last_active is None or moment > self.last_active:
            self.last_active = moment


class QuizSummary(NamedTuple):
    learners: int
    mean_first: float | None
    mean_best: float | None
    passed: int


@lru_cache(maxsize=4096)
def score_text(score: float | None) -> str:
    """A score that the database worked out, as the exact fraction that it stands for would read."""
    return "" if score is None else percent(Fraction(score).limit_denominator(10**6))


def list_learners(cohort: Cohort) -> QuerySet[Any, tuple[Any, ...]]:
    """Rows that each make a blank `Standing`."""
    place = Q(roles__course=cohort.course, roles__kind="learner")
    people = cohort.learners().alias(place=FilteredRelation("roles", condition=place))
    of_class = ["place__course_class_id", "place__course_class__name"]
    return people.values_list("id", "name", "email", "simulated", *of_class)


def blank_standings(cohort: Cohort) -> list[Standing]:
    return [Standing(*row) for row in raw_rows(list_learners, cohort)]


def read_standings(cohort: Cohort) -> list[Standing]:
    return fill_in(cohort, blank_standings(cohort))


def fill_in(cohort: Cohort, standings: list[Standing]) -> list[Standing]:
    # Rows about anyone else, such as a learner who starts this very moment, are thrown away.
    known = {standing.id: standing for standing in standings}
    by_id = defaultdict(lambda: Standing(0, "", "", False, None, None), known)
    read_ids = cache(_ids)  # most learners have done the same lessons as someone else

    for id_, lessons, last in raw_rows(_completions, cohort):
        standing = by_id[id_]
        standing.done, standing.last_active = read_ids(lessons), as_time(last)
    for id_, taken, first, gain, failing, last in raw_rows(_scores, cohort):
        standing = by_id[id_]
        standing.mean_first, standing.mean_best = _first_and_best(taken, first, gain)
        standing.failing = failing
        standing.seen(as_time(last))
    for id_, last in raw_rows(_last_starts, cohort) + raw_rows(_last_labs, cohort):
        if last:
            by_id[id_].seen(as_time(last))
    return standings


def _completions(cohort: Cohort) -> QuerySet[Any, Any]:
    completions = cohort.completions().values_list("learner_id")
    return completions.annotate(Joined("lesson"), Max("completed_at"))


def _scores(cohort: Cohort) -> QuerySet[Any, Any]:
    never_passed = ~Q(Exists(_same_quiz().filter(passed=True)))
    failing = Min("lesson_id", filter=Q(number=FAILED_ATTEMPTS, passed=False) & never_passed)
    attempts = cohort.attempts().values_list("learner_id")
    return attempts.annotate(**_means(), failing=failing, last=Max("submitted_at"))


def _last_starts(cohort: Cohort) -> QuerySet[Any, Any]:
    # Open attempts are few and have an index of their own, so it is quickest to take everyone's.
    under_way = Attempt.objects.open().filter(lesson_id__in=[quiz.id for quiz in cohort.quizzes])
    return under_way.values_list("learner_id", "started_at")


def _last_labs(cohort: Cohort) -> QuerySet[Any, Any]:
    # One step into the index by time for each person. The "+ 0" keeps the other index out of it.
    own = LabAttempt.objects.filter(learner=OuterRef("pk")).alias(lesson_number=F("lesson_id") + 0)
    here = own.filter(lesson_number__in=[lesson.id for lesson in cohort.lessons if lesson.labs])
    last = Subquery(here.order_by("-created_at").values("created_at")[:1])
    return cohort.eligible().values_list("id", last) if cohort.labs else LabAttempt.objects.none()


def quiz_results(cohort: Cohort) -> dict[int, dict[int, QuizResult]]:
    """By learner, then lesson."""
    results: dict[int, dict[int, QuizResult]] = defaultdict(dict)
    for learner_id, lesson_id, score, passed in raw_rows(_each_attempt, cohort):
        own = results[learner_id]
        if earlier := own.get(lesson_id):
            own[lesson_id] = earlier[0], max(earlier[1], score), earlier[2] or passed
        else:
            own[lesson_id] = score, score, passed
    return results


def _each_attempt(cohort: Cohort) -> QuerySet[Any, Any]:
    attempts = cohort.attempts().order_by("learner", "lesson_id", "number")
    return attempts.values_list("learner_id", "lesson_id", SCORE, "passed")


def quiz_summaries(cohort: Cohort) -> dict[int, QuizSummary]:
    """By lesson, over the learners who took its quiz."""
    passed = Count("learner", distinct=True, filter=Q(passed=True))
    rows = cohort.attempts().values_list("lesson_id")
    return {
        id_: QuizSummary(taken, *_first_and_best(taken, first, gain), passes)
        for id_, taken, first, gain, passes in rows.annotate(**_means(), passes=passed)
    }


def _same_quiz() -> QuerySet[Attempt]:
    return Attempt.objects.submitted().filter(
        learner=OuterRef("learner"), lesson=OuterRef("lesson")
    )


def _means() -> dict[str, Aggregate]:
    """A best score is the first plus what retries gained, and most quizzes are not retried.

    That takes half the time of finding the best attempt of every learner at every quiz.
    """
    first = Q(number=1)
    gain = _same_quiz().values("lesson").annotate(gain=Max(SCORE) - Max(SCORE, filter=first))
    return {
        "taken": Count("number", filter=first),
        "first": Sum(SCORE, filter=first),
        "gain": Sum(Subquery(gain.values("gain")), filter=Q(number=2)),
    }


def _first_and_best(
    taken: int, first: float, gain: float | None
) -> tuple[float | None, float | None]:
    return (first / taken, (first + (gain or 0)) / taken) if taken else (None, None)


def _ids(joined: str) -> frozenset[int]:
    return frozenset(map(int, joined.split(",")))
