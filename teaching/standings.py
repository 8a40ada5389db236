"""Where each learner stands: the one source of the report, the grid and the CSV.

The database adds up, and hands over a row per learner, never a row per completion or attempt.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import (
    Aggregate,
    Count,
    F,
    FilteredRelation,
    FloatField,
    Max,
    Q,
    QuerySet,
    TextField,
    Value,
)
from django.db.models.functions import Cast, Coalesce, NullIf

from quizzes.grading import percent
from teaching.cohorts import Cohort

FAILED_ATTEMPTS = 2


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


class QuizResult(NamedTuple):
    first: float | None
    best: float
    attempts: int
    passes: int


class QuizSummary(NamedTuple):
    learners: int
    mean_first: float | None
    mean_best: float
    passed: int


class Joined(Aggregate):
    """The values of a group, with commas between."""

    name = "Joined"
    function = "GROUP_CONCAT"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        template = "STRING_AGG((%(expressions)s)::text, ',')"
        return self.as_sql(compiler, connection, template=template)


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


def read_standings(cohort: Cohort) -> list[Standing]:
    return fill_in(cohort, [Standing(*row) for row in list_learners(cohort)])


def fill_in(cohort: Cohort, standings: list[Standing]) -> list[Standing]:
    # Someone who starts between two of these queries gets a row that is thrown away.
    by_id = defaultdict(lambda: Standing(0, "", "", False, None, None))
    by_id.update((standing.id, standing) for standing in standings)

    completions = cohort.completions().values_list("learner_id")
    for id_, lessons, last in _rows(completions.annotate(Joined("lesson"), Max("completed_at"))):
        by_id[id_].done = _ids(lessons)
        by_id[id_].seen(_moment(last))

    # The ORM cannot group what it has already grouped.
    means = f"""
        SELECT who, AVG(first), AVG(best), MAX(last),
               MIN(CASE WHEN tries >= {FAILED_ATTEMPTS} AND passes = 0 THEN quiz END)
        FROM (%s) AS per_quiz GROUP BY who
    """
    per_quiz = _per_quiz(cohort).annotate(last=Max("submitted_at"))
    for id_, first, best, last, failing in _rows(per_quiz, around=means):
        standing = by_id[id_]
        standing.mean_first, standing.mean_best, standing.failing = first, best, failing
        standing.seen(_moment(last))

    for rows, field in (
        (cohort.open_attempts(), "started_at"),
        (cohort.lab_attempts(), "created_at"),
    ):
        for id_, last in _rows(rows.values_list("learner_id").annotate(Max(field))):
            by_id[id_].seen(_moment(last))
    return standings


def quiz_results(cohort: Cohort) -> dict[int, dict[int, QuizResult]]:
    """Results by learner and lesson."""
    results: dict[int, dict[int, QuizResult]] = defaultdict(dict)
    for row in _rows(_per_quiz(cohort)):
        results[row[0]][row[1]] = QuizResult(*row[2:])
    return results


def quiz_summaries(cohort: Cohort, **filters: int) -> dict[int, QuizSummary]:
    """By lesson, over the learners who took its quiz."""
    totals = """
        SELECT quiz, COUNT(*), AVG(first), AVG(best), COUNT(NULLIF(passes, 0))
        FROM (%s) AS per_quiz GROUP BY quiz
    """
    return {row[0]: QuizSummary(*row[1:]) for row in _rows(_per_quiz(cohort, **filters), totals)}


def _per_quiz(cohort: Cohort, **filters: int) -> QuerySet[Any, Any]:
    # As in `Attempt.score`, an attempt whose questions are all void has full marks.
    score = Coalesce(
        Cast("right", FloatField()) / NullIf("total", 0, output_field=FloatField()), Value(1.0)
    )
    return (
        cohort.attempts()
        .filter(**filters)
        .values(who=F("learner_id"), quiz=F("lesson_id"))
        .annotate(
            first=Max(score, filter=Q(number=1)),
            best=Max(score),
            tries=Count("*"),
            passes=Count("passed", filter=Q(passed=True)),
        )
    )


def _rows(queryset: QuerySet[Any, Any], around: str = "%s") -> Iterable[tuple[Any, ...]]:
    try:
        sql, params = queryset.query.sql_with_params()
    except EmptyResultSet:
        return []
    with connection.cursor() as cursor:
        cursor.execute(around % sql, params)
        return cursor.fetchall()


@lru_cache(maxsize=1024)
def _ids(joined: str) -> frozenset[int]:
    return frozenset(map(int, joined.split(",")))


def _moment(value: datetime | str) -> datetime:
    """SQLite gives an aggregate of times as text, in UTC."""
    return datetime.fromisoformat(f"{value}Z") if isinstance(value, str) else value
