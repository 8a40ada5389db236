"""Searching, sorting and paging learners, as the page's address says."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator

from teaching.standings import Standing

PAGE_SIZE = 50
SORTS: dict[str, Callable[[Standing], Any]] = {
    "name": lambda standing: standing.display_name.casefold(),
    "class": lambda standing: standing.class_name and standing.class_name.casefold(),
    "progress": lambda standing: len(standing.done),
    "first": lambda standing: standing.mean_first,
    "best": lambda standing: standing.mean_best,
    "active": lambda standing: standing.last_active,
}


@dataclass
class Listing:
    page: "Page[Standing]"
    search: str
    sort: str  # a key of SORTS, after "-" for descending


def list_page(standings: list[Standing], query: Mapping[str, Any]) -> Listing:
    search, sort = query.get("q", "").strip()[:200], query.get("sort", "")
    if sort.removeprefix("-") not in SORTS:
        sort = "name"
    for word in search.casefold().split():
        standings = [each for each in standings if word in f"{each.name} {each.email}".casefold()]

    by_name = sorted(standings, key=lambda each: (SORTS["name"](each), each.id))
    key = SORTS[sort.removeprefix("-")]
    # Those with no value come last in either direction.
    ordered = [each for each in by_name if key(each) is not None]
    ordered.sort(key=key, reverse=sort.startswith("-"))
    ordered += [each for each in by_name if key(each) is None]
    return Listing(Paginator(ordered, PAGE_SIZE).get_page(query.get("page")), search, sort)
