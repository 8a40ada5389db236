"""A course's live lessons in order, and how far one learner has come."""

from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from django.db import transaction

from courses.models import Completion, Course, Lesson
from courses.published import live_lessons
from courses.standings import TICKS, write_standings


class Entry(NamedTuple):
    id: int
    slug: str
    title: str
    module_id: int
    module_title: str
    complete: bool
    locked: bool = False

    @property
    def state(self) -> str:
        if self.complete:
            return "complete"
        return "locked" if self.locked else ""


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


def _completed(learner_id: int) -> list[int]:
    """The lessons that a learner has completed in any course, the latest last."""
    own = Completion.objects.filter(learner_id=learner_id).order_by("completed_at")
    return list(own.values_list("lesson_id", flat=True))


def read_outline(course: Course, learner_id: int | None, *, in_turn: bool = False) -> Outline:
    """With `in_turn`, unfinished lessons after the first unfinished one are locked."""
    done = _completed(learner_id) if learner_id else []
    ticks = set(done)
    entries = [Entry(*row, complete=row[0] in ticks) for row in live_lessons(course)]
    if in_turn:
        waiting = set([entry.id for entry in entries if not entry.complete][1:])
        entries = [entry._replace(locked=entry.id in waiting) for entry in entries]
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
