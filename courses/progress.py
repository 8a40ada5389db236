"""A course's live lessons in order, and how far one learner has come."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from django.db import transaction

from courses.lookups import look_up
from courses.models import Completion, Course, Lesson, Standing
from courses.published import live_lessons
from courses.schedule.timetable import Timetable
from courses.standings import TICKS, QuizWork, write_standings


class Entry(NamedTuple):
    id: int
    slug: str
    title: str
    module_id: int
    module_title: str
    complete: bool
    locked: bool

    @property
    def state(self) -> str:
        if self.complete:
            return "complete"
        return "locked" if self.locked else ""


@dataclass
class Outline:
    entries: list[Entry]
    standing: Standing

    @property
    def total(self) -> int:
        return len(self.entries)

    @cached_property
    def completed(self) -> int:
        return sum(1 for entry in self.entries if entry.complete)

    @property
    def percent(self) -> int:
        return progress_percent(self.completed, self.total)

    @property
    def finished(self) -> bool:
        return 0 < self.total == self.completed

    @property
    def modules(self) -> list[list[Entry]]:
        return [list(group) for _, group in groupby(self.entries, lambda entry: entry.module_id)]

    @property
    def last_worked_on(self) -> int | None:
        """The live lesson with the latest tick or start of a quiz. Reading leaves no trace."""
        times = []
        for entry in self.entries:
            if ticked_at := self.standing.ticks.get(str(entry.id)):
                times.append((ticked_at, entry.id))
            if quiz := self.standing.quizzes.get(str(entry.id)):
                times.append((QuizWork._make(quiz).started_at, entry.id))
        return max(times)[1] if times else None

    @cached_property
    def up_next(self) -> Entry | None:
        """The first open lesson from the one last worked on, else one left behind."""
        start = self.index(self.last_worked_on)
        entries = self.entries[start:] + self.entries[:start]
        return next((entry for entry in entries if not (entry.complete or entry.locked)), None)

    def entry(self, lesson_id: int) -> Entry:
        return self.entries[self.index(lesson_id)]

    def index(self, lesson_id: int | None) -> int:
        return next((n for n, entry in enumerate(self.entries) if entry.id == lesson_id), 0)


def progress_percent(completed: int, total: int) -> int:
    """Rounded down, so that 100 means finished."""
    return 100 * completed // total if total else 0


def read_standing(course: Course, learner_id: int | None) -> Standing:
    """A visitor, or a learner who has done nothing here, gets an empty one."""
    found = look_up(Standing, learner_id=learner_id, course_id=course.pk) if learner_id else []
    return found[0] if found else Standing()


def outline_of(
    course: Course, standing: Standing, timetable: Timetable | None = None, *, in_turn: bool = False
) -> Outline:
    """With `in_turn`, unfinished lessons after the first unfinished one are locked.

    A closed quiz holds up nothing, since it may be too late to pass it.
    """
    timetable = timetable or Timetable()
    entries, held_up, closed = [], False, timetable.closed
    for each in live_lessons(course):
        complete = str(each.id) in standing.ticks
        locked = (held_up and not complete) or each.id in timetable.waiting
        names = each.id, each.slug, each.title, each.module_id, each.module_title
        entries.append(Entry(*names, complete, locked))
        if in_turn and not complete and each.id not in closed:
            held_up = True
    return Outline(entries, standing)


@transaction.atomic
def mark_complete(learner_id: int, lesson: Lesson, at: datetime) -> Standing:
    """Keeps the first completion's time, however often it is asked."""
    completion = Completion(learner_id=learner_id, lesson=lesson, completed_at=at)
    Completion.objects.bulk_create([completion], ignore_conflicts=True)
    return write_standings(lesson.course_id, [learner_id], TICKS, lesson=lesson)[learner_id]


@transaction.atomic
def mark_not_complete(learner_id: int, lesson: Lesson) -> Standing:
    Completion.objects.filter(learner_id=learner_id, lesson=lesson).delete()
    return write_standings(lesson.course_id, [learner_id], TICKS, lesson=lesson)[learner_id]
