"""Telling which lessons and modules were moved while a page showed the outline."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from courses.models import Course, Lesson, Module

TOP = "top"  # the list that holds the modules


class Place(NamedTuple):
    within: str
    after: str
    before: str


def write_order(modules: Iterable[Module], lessons: Iterable[Lesson]) -> str:
    """Write down an order for a form to carry. "top:7 7:31 7:30" is one module of two lessons."""
    entries = [f"{TOP}:{module.pk}" for module in modules if not module.archived]
    entries += [f"{lesson.module_id}:{lesson.pk}" for lesson in lessons if not lesson.archived]
    return " ".join(entries)


def _places(order: str, kind: type[Lesson | Module]) -> dict[str, Place]:
    lists = defaultdict(list)
    for entry in order.split():
        within, _, pk = entry.partition(":")
        if (within == TOP) == (kind is Module):
            lists[within].append(pk)
    places = {}
    for within, ids in lists.items():
        for after, pk, before in zip(["", *ids], ids, [*ids[1:], ""], strict=False):
            places[pk] = Place(within, after, before)
    return places


def moved_since(course: Course, order: str, kind: type[Lesson | Module]) -> set[int]:
    """Return the ids of those that have left their list or lost both their neighbours."""
    then = _places(order, kind)
    now = _places(write_order(course.modules.all(), course.lessons.in_order()), kind)
    return {int(pk) for pk, place in now.items() if pk in then and _differs(then[pk], place)}


def _differs(old: Place, new: Place) -> bool:
    return old.within != new.within or (old.after != new.after and old.before != new.before)
