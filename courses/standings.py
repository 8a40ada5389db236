"""The one place that writes where a learner stands in a course.

A standing copies the learner's work from each `Source`, and totals it over the live lessons.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import UTC, datetime
from hashlib import blake2b
from statistics import fmean
from typing import Any, NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet

from courses import published
from courses.lookups import look_up
from courses.models import Completion, Course, Lesson, Standing
from courses.pacing import Pace
from courses.published import LiveLesson

FAILED_ATTEMPTS = 2
STUCK_TRIES = 5
TOTALS = [
    *("basis", "pattern", "completed", "mean_first", "mean_best"),
    *("failing_in", "stuck_in", "stuck_tries", "last_active"),
]


class QuizWork(NamedTuple):
    """Scores run from 0 to 1. `quizzes.models.Result` has them as exact fractions."""

    first: float | None
    best: float | None
    passed: bool
    attempts: int  # submitted, with a score
    started_at: float  # of the latest attempt
    active_at: float


class LabWork(NamedTuple):
    tries: int
    solved: bool
    steps_met: int
    active_at: float


class Source(NamedTuple):
    """One kind of work. `read` takes a filter, and yields learner, lesson and what to store."""

    field: str
    read: Callable[[Q], Iterable[tuple[int, int, Any]]]


def _read_ticks(where: Q) -> Iterable[tuple[int, int, float]]:
    ticks = Completion.objects.filter(where).values_list("learner", "lesson", "completed_at")
    return ((learner_id, lesson_id, at.timestamp()) for learner_id, lesson_id, at in ticks)


TICKS = Source("ticks", _read_ticks)


def live_lessons(course_id: int) -> list[LiveLesson]:
    """As they are at this moment, whenever the caller fetched the course."""
    return published.live_lessons(Course.objects.get(pk=course_id))


def basis_of(lessons: Sequence[LiveLesson]) -> int:
    """A digest of all that totals depend on, other than the learner's work."""
    counted = [(lesson.id, bool(lesson.questions), lesson.labs) for lesson in lessons]
    return int.from_bytes(blake2b(repr(counted).encode(), digest_size=7).digest())


@transaction.atomic(savepoint=False)
def write_standings(
    course_id: int, learner_ids: Collection[int], *sources: Source, lesson: Lesson | None = None
) -> dict[int, Standing]:
    """Copy these learners' work at one lesson, or at all. Call it in the change's transaction."""
    # Reading under the lock sees whatever the last holder wrote.
    standings = lock_standings(course_id, learner_ids)
    lessons_meant = Q(lesson=lesson.pk) if lesson else Q(lesson__course=course_id)
    for field, read in sources:
        for standing in standings.values():
            if lesson:
                getattr(standing, field).pop(str(lesson.pk), None)
            else:
                getattr(standing, field).clear()
        for learner_id, at_lesson, work in read(Q(learner__in=learner_ids) & lessons_meant):
            getattr(standings[learner_id], field)[str(at_lesson)] = work

    # If the course has changed since `lesson` was fetched, the basis shows it to `catch_up`.
    lessons = published.live_lessons(lesson.course) if lesson else live_lessons(course_id)
    basis = basis_of(lessons)
    for standing in standings.values():
        standing.basis = basis
        _total(standing, lessons)
    Standing.objects.bulk_create(
        standings.values(),
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=[*TOTALS, *(source.field for source in sources)],
    )
    if idle := [s.pk for s in standings.values() if not (s.ticks or s.quizzes or s.labs)]:
        Standing.objects.filter(pk__in=idle).delete()
    return standings


def catch_up(standings: QuerySet[Standing], course_id: int, lessons: Sequence[LiveLesson]) -> None:
    """Whoever reads totals calls this first, so publishing never waits for a course's learners."""
    behind, pace = standings.exclude(basis=basis_of(lessons)), Pace(20)
    for batch in pace.batches(list(behind.values_list("learner", flat=True))):
        with pace.writing():
            # An account may have been deleted meanwhile.
            left = Standing.objects.filter(course=course_id, learner__in=batch)
            write_standings(course_id, list(left.values_list("learner", flat=True)))


def lock_standings(course_id: int, learner_ids: Collection[int]) -> dict[int, Standing]:
    """Lock these learners' standings until the transaction ends, making any that is missing."""
    while True:
        locked = _lock(course_id, learner_ids)
        missing = sorted(set(learner_ids) - {row.learner_id for row in locked})
        blanks = [Standing(course_id=course_id, learner_id=id_) for id_ in missing]
        if not blanks or _insert(blanks):
            return {row.learner_id: row for row in locked + blanks}


def _lock(course_id: int, learner_ids: Collection[int]) -> list[Standing]:
    if len(learner_ids) == 1:
        [learner_id] = learner_ids
        return look_up(Standing, course_id=course_id, learner_id=learner_id, lock=True)
    rows = Standing.objects.filter(course_id=course_id, learner__in=learner_ids)
    return list(rows.order_by("learner").select_for_update())  # one order, so no deadlock


def _insert(blanks: list[Standing]) -> bool:
    """False means that another transaction has just made one of them."""
    try:
        with transaction.atomic():
            Standing.objects.bulk_create(blanks)
    except IntegrityError:
        return False
    return True


def _total(standing: Standing, lessons: Sequence[LiveLesson]) -> None:
    times: list[float] = []
    firsts, bests, failing, stuck = [], [], [], []
    standing.pattern = ""
    for lesson in lessons:
        key = str(lesson.id)
        standing.pattern += "1" if key in standing.ticks else "0"
        if key in standing.ticks:
            times.append(standing.ticks[key])
        if lesson.questions and key in standing.quizzes:
            quiz = QuizWork._make(standing.quizzes[key])
            times.append(quiz.active_at)
            if quiz.first is not None and quiz.best is not None:
                firsts.append(quiz.first)
                bests.append(quiz.best)
            if quiz.attempts >= FAILED_ATTEMPTS and not quiz.passed:
                failing.append(lesson.id)
        labs = standing.labs.get(key, {}) if lesson.labs else {}
        for name, stored in labs.items():
            lab = LabWork._make(stored)
            times.append(lab.active_at)
            if name in lesson.labs and lab.tries >= STUCK_TRIES and not lab.solved:
                stuck.append((lab.tries, lesson.id))
    standing.completed = standing.pattern.count("1")
    standing.mean_first = fmean(firsts) if firsts else None
    standing.mean_best = fmean(bests) if bests else None
    standing.failing_in = failing[0] if failing else None
    standing.stuck_tries, standing.stuck_in = max(stuck, default=(0, None))
    standing.last_active = datetime.fromtimestamp(max(times), UTC) if times else None
