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

    ordered = sorted(standings, key=lambda each: (each.display_name.casefold(), each.id))
    if sort != "name":
        key = SORTS[sort.removeprefix("-")]
        known = [each for each in ordered if key(each) is not None]
        # Those with no value come last in either direction.
        unknown = [each for each in ordered if key(each) is None]
        ordered = sorted(known, key=key, reverse=sort.startswith("-")) + unknown
    return Listing(Paginator(ordered, PAGE_SIZE).get_page(query.get("page")), search, sort)
