"""A course's live lessons in order, and how far one learner has come."""

from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from django.db import transaction
from django.db.models import QuerySet

from courses.models import Completion, Course, Lesson
from courses.prepared import prepared
from courses.standings import TICKS, write_standings


@dataclass(slots=True)
class Entry:
    id: int
    slug: str
    title: str
    module_id: int
    module_title: str
    complete: bool
    locked: bool = False


@dataclass
class Outline:
    entries: list[Entry]
    last_completed: int | None  # a lesson's id

    @property
    def total(self) -> int:
        return len(self.entries)

    @property
    def completed(self) -> int:
        return sum(entry.complete for entry in self.entries)

    @property
    def percent(self) -> int:
        return progress_percent(self.completed, self.total)

    @property
    def finished(self) -> bool:
        return 0 < self.total == self.completed

    @property
    def modules(self) -> list[list[Entry]]:
        return [list(group) for _, group in groupby(self.entries, lambda entry: entry.module_id)]

    def up_next(self, begun: int | None = None) -> Entry | None:
        """The first open lesson from `begun` or the one completed last, else one left behind."""
        start = self.index(begun or self.last_completed)
        entries = self.entries[start:] + self.entries[:start]
        return next((entry for entry in entries if not (entry.complete or entry.locked)), None)

    def entry(self, lesson_id: int) -> Entry:
        return self.entries[self.index(lesson_id)]

    def index(self, lesson_id: int | None) -> int:
        return next((n for n, entry in enumerate(self.entries) if entry.id == lesson_id), 0)


def progress_percent(completed: int, total: int) -> int:
    """Rounded down, so that 100 means finished."""
    return 100 * completed // total if total else 0


@prepared
def _live_lessons(course_id: int) -> QuerySet[Lesson, tuple[int, str, str, int, str]]:
    lessons = Lesson.objects.filter(course_id=course_id).live().in_order()
    return lessons.values_list("id", "slug", "title", "module_id", "module__title")


@prepared
def _completed(course_id: int, learner_id: int) -> QuerySet[Completion, int]:
    own = Completion.objects.filter(learner_id=learner_id, lesson__course_id=course_id)
    return own.order_by("completed_at").values_list("lesson_id", flat=True)


def read_outline(course: Course, learner_id: int | None, *, in_turn: bool = False) -> Outline:
    """With `in_turn`, unfinished lessons after the first unfinished one are locked."""
    done = _completed(course.pk, learner_id) if learner_id else []
    ticks = set(done)
    entries = [Entry(*row, complete=row[0] in ticks) for row in _live_lessons(course.pk)]
    if in_turn:
        for entry in [entry for entry in entries if not entry.complete][1:]:
            entry.locked = True
    live = {entry.id for entry in entries}
    return Outline(entries, next((id_ for id_ in reversed(done) if id_ in live), None))


@transaction.atomic
def mark_complete(learner_id: int, lesson: Lesson, at: datetime) -> None:
    """Keeps the first completion's time, however often it is asked."""
    completion = Completion(learner_id=learner_id, lesson=lesson, completed_at=at)
    Completion.objects.bulk_create([completion], ignore_conflicts=True)
    write_standings(lesson.course_id, [learner_id], TICKS, lesson_id=lesson.pk)


@transaction.atomic
def mark_not_complete(learner_id: int, lesson: Lesson) -> None:
    Completion.objects.filter(learner_id=learner_id, lesson=lesson).delete()
    write_standings(lesson.course_id, [learner_id], TICKS, lesson_id=lesson.pk)
