"""Stored standings and results, in the shapes that reports show."""

import math
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import Avg, Count, F, Q, QuerySet, Sum
from django.db.models.functions import Coalesce

from accounts.models import User
from teaching.cohorts import Cohort

# A float may fall this far short of the fraction that it stands for, as 0.6999… does of 70%.
SLACK = 1e-12
COMPLETED = Coalesce("standing__completed", 0)


class Learner(NamedTuple):
    """One line of a report."""

    id: int
    name: str
    email: str
    simulated: bool
    class_id: int | None
    class_name: str | None
    joined_at: datetime | None
    completed: int
    pattern: str | None
    mean_first: float | None
    mean_best: float | None
    failing_in: int | None
    stuck_in: int | None
    stuck_tries: int | None
    last_active: datetime | None

    @property
    def display_name(self) -> str:
        return self.name or self.email


class QuizSummary(NamedTuple):
    learners: int
    mean_first: float
    mean_best: float
    passed: int
    sheets: int  # changes with any first attempt's answers or marks


@lru_cache(maxsize=4096)
def score_text(score: float | None) -> str:
    """What `quizzes.scores.percent` gives for the fraction that a stored score stands for."""
    return "" if score is None else f"{math.floor((score + SLACK) * 1000) / 10:g}"


def learner_rows(people: QuerySet[User]) -> QuerySet[Any, tuple[Any, ...]]:
    """Rows that each make a `Learner`. `people` comes from `Cohort.learners`."""
    return people.values_list(
        *("id", "name", "email", "simulated"),
        *("place__course_class", "place__course_class__name", "place__created_at"),
        *(COMPLETED, "standing__pattern", "standing__mean_first", "standing__mean_best"),
        *("standing__failing_in", "standing__stuck_in", "standing__stuck_tries"),
        "standing__last_active",
    )


def read_learners(cohort: Cohort, ids: list[int]) -> list[Learner]:
    """In the order of `ids`. Sorting ids alone spares the database every other column."""
    rows = {row[0]: Learner._make(row) for row in learner_rows(cohort.only(ids).learners())}
    return [rows[id_] for id_ in ids if id_ in rows]


def quiz_summaries(cohort: Cohort) -> dict[int, QuizSummary]:
    """By lesson, over the learners who have a score for its quiz."""
    by_quiz = cohort.results().values_list("lesson")
    rows = by_quiz.annotate(
        learners=Count("*"),
        mean_first=Avg("first_share"),
        mean_best=Avg("best_share"),
        passes=Count("passed", filter=Q(passed=True)),
        sheets=Sum(F("sheet") % 2**40),  # which cannot overflow
    )
    return {lesson_id: QuizSummary(*figures) for lesson_id, *figures in rows}
