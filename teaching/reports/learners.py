"""Learners as lines of a report: reading them, and searching, sorting and paging them."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from django.core.paginator import Page, Paginator
from django.db.models import CharField, Expression, F, Q, QuerySet, Value
from django.db.models.functions import Coalesce, Lower, NullIf

from accounts.models import User
from teaching.cohorts import Cohort

# A float may fall this far short of the fraction that it stands for, as 0.6999… does of 70%.
SLACK = 1e-12
COMPLETED = Coalesce("standing__completed", 0)
PAGE_SIZE = 50
NAME = Lower(Coalesce(NullIf("name", Value("")), "email", output_field=CharField()))
SORTS: dict[str, Expression | F] = {
    "name": NAME,
    "class": Lower("place__course_class__name"),
    "progress": COMPLETED,
    "first": F("standing__mean_first"),
    "best": F("standing__mean_best"),
    "active": F("standing__last_active"),
}


class Learner(NamedTuple):
    """One line of a report."""

    id: int
    name: str
    email: str
    simulated: bool
    student_id: str | None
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


@lru_cache(maxsize=4096)
def score_text(score: float | None) -> str:
    """What `quizzes.scores.percent` gives for the fraction that a stored score stands for."""
    return "" if score is None else f"{math.floor((score + SLACK) * 1000) / 10:g}"


def learner_rows(people: QuerySet[User]) -> QuerySet[Any, tuple[Any, ...]]:
    """Rows that each make a `Learner`. `people` comes from `Cohort.learners`."""
    return people.values_list(
        *("id", "name", "email", "simulated", "place__student_id"),
        *("place__course_class", "place__course_class__name", "place__created_at"),
        *(COMPLETED, "standing__pattern", "standing__mean_first", "standing__mean_best"),
        *("standing__failing_in", "standing__stuck_in", "standing__stuck_tries"),
        "standing__last_active",
    )


def read_learners(cohort: Cohort, ids: list[int]) -> list[Learner]:
    """In the order of `ids`."""
    learners = map(Learner._make, learner_rows(cohort.only(ids).learners()))
    return sorted(learners, key=lambda learner: ids.index(learner.id))


@dataclass
class Listing:
    """A page of ids, since sorting those alone spares the database every other column."""

    page: "Page[int]"
    search: str
    sort: str  # a key of SORTS, after "-" for descending

    @property
    def ids(self) -> list[int]:
        return list(self.page)


def list_page(cohort: Cohort, query: Mapping[str, Any], *conditions: Q) -> Listing:
    search, sort = query.get("q", "").replace("\0", "").strip()[:200], query.get("sort", "")
    if sort.removeprefix("-") not in SORTS:
        sort = "name"
    key = SORTS[sort.removeprefix("-")]
    # Those with no value come last in either direction.
    order = key.desc(nulls_last=True) if sort.startswith("-") else key.asc(nulls_last=True)
    people = cohort.learners(*conditions, *map(_mentions, search.split()))
    ids = people.order_by(order, NAME, "pk").values_list("pk", flat=True)
    page = Paginator(ids, PAGE_SIZE).get_page(query.get("page"))
    return Listing(page, search, sort)


def _mentions(word: str) -> Q:
    if word.isascii():
        return Q(name__icontains=word) | Q(email__icontains=word)
    # SQLite knows the case of no other letter, and nor does PostgreSQL in the C locale.
    forms = ({each, each.lower(), each.upper(), each.casefold()} for each in word)
    pattern = "".join(f"({'|'.join(map(re.escape, sorted(each)))})" for each in forms)
    return Q(name__regex=pattern) | Q(email__regex=pattern)
