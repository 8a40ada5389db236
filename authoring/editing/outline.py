"""Adding modules and lessons, putting them in order, and telling what others have moved."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.db import transaction
from django.db.models import Max

from accounts.models import User
from authoring.publishing import read_source, save_revision
from courses.locks import lock_course
from courses.models import Course, Lesson, Module, OldAddress
from formats.folders.names import free_slug
from formats.to_markdown import escape_text

TOP = "top"  # the list that holds the modules


@transaction.atomic
def add_module(course: Course, title: str) -> Module:
    lock_course(course)
    folders = {path.casefold() for path in course.modules.values_list("path", flat=True)}
    return course.modules.create(
        title=title,
        path=free_slug(title, "module", folders) if title else "",
        position=course.modules.aggregate(last=Max("position", default=-1))["last"] + 1,
    )


@transaction.atomic
def add_lesson(course: Course, module: Module | None, title: str, author: User) -> Lesson:
    """Start a draft at the end of a module. Without one, the course gets an untitled module."""
    lock_course(course)
    module = module or course.modules.filter(archived=False).last() or add_module(course, "")
    # These names mean something else in a course's folder.
    taken = {"readme", "index", "summary", "license", "licence", "contributing"}
    taken.update(OldAddress.objects.filter(lesson__course=course).values_list("slug", flat=True))
    taken.update(course.lessons.values_list("slug", flat=True))
    for (path,) in course.lessons.values_list("path").union(course.assets.values_list("path")):
        if posixpath.dirname(path) == module.path:
            taken.add(posixpath.basename(path).removesuffix(".md").casefold())
    slug = free_slug(title, "lesson", taken)
    lesson = course.lessons.create(
        module=module,
        slug=slug,
        title=title,
        path=posixpath.join(module.path, f"{slug}.md"),
        position=module.lessons.aggregate(last=Max("position", default=-1))["last"] + 1,
    )
    source = f"# {escape_text(title)}\n\n"
    save_revision(lesson, source, read_source(source, lesson.path), author, "Created")
    return lesson


def _reordered(ids: list[int], moved: int, before: int | None) -> list[int]:
    if before == moved:
        return ids
    ids = [pk for pk in ids if pk != moved]
    ids.insert(ids.index(before) if before in ids else len(ids), moved)
    return ids


@transaction.atomic
def place_lesson(lesson: Lesson, module: Module, before: int | None = None) -> None:
    """Put a lesson before another of `module`, or last. It keeps its path, so links still work."""
    lock_course(lesson.course)
    lesson.module = module
    lesson.save(update_fields=["module"])
    was = dict(module.lessons.order_by("position", "id").values_list("id", "position"))
    order = enumerate(_reordered(list(was), lesson.pk, before))
    moved = [Lesson(pk=pk, position=position) for position, pk in order if was[pk] != position]
    Lesson.objects.bulk_update(moved, ["position"])


@transaction.atomic
def place_module(module: Module, before: int | None = None) -> None:
    lock_course(module.course)
    ids = _reordered(list(module.course.modules.values_list("id", flat=True)), module.pk, before)
    Module.objects.bulk_update(
        [Module(pk=pk, position=n) for n, pk in enumerate(ids)], ["position"]
    )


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
