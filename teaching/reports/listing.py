"""Searching, sorting and paging learners, as the page's address says."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import CharField, Expression, F, Q, Value
from django.db.models.functions import Coalesce, Lower, NullIf

from teaching.cohorts import Cohort
from teaching.reports.learners import COMPLETED, Learner, read_learners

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


@dataclass
class Listing:
    page: "Page[int]"
    learners: list[Learner]
    search: str
    sort: str  # a key of SORTS, after "-" for descending

    @property
    def ids(self) -> list[int]:
        return [learner.id for learner in self.learners]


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
    return Listing(page, read_learners(cohort, list(page)), search, sort)


def _mentions(word: str) -> Q:
    if word.isascii():
        return Q(name__icontains=word) | Q(email__icontains=word)
    # SQLite knows the case of no other letter, and nor does PostgreSQL in the C locale.
    forms = ({each, each.lower(), each.upper(), each.casefold()} for each in word)
    pattern = "".join(f"({'|'.join(map(re.escape, sorted(each)))})" for each in forms)
    return Q(name__regex=pattern) | Q(email__regex=pattern)
