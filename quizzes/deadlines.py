"""Keeping the end of an attempt under way true while times and allowances change."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from courses.models import Course, Role
from courses.schedule.closes import extra_minutes, percent_of, read_closes
from quizzes.models import Attempt, AttemptQuerySet


def running(course: Course) -> AttemptQuerySet:
    """Locked. One whose time is up stays over, whatever changes afterwards."""
    attempts = Attempt.objects.open().filter(lesson__course=course, learner__isnull=False)
    return attempts.exclude(deadline__lte=timezone.now()).locked()


@transaction.atomic
def follow_closes(course: Course, **only: object) -> None:
    """End the running attempts of class members at today's close, but never in the past."""
    members = course.roles.filter(kind=Role.Kind.LEARNER, **only).values("user")
    attempts = list(running(course).filter(learner__in=members))
    closes = read_closes({each.learner_id or 0 for each in attempts}, course.windows.all())
    now, moved = timezone.now(), []
    for attempt in attempts:
        before = attempt.deadline
        attempt.end_by(closes.get((attempt.learner_id or 0, attempt.lesson_id)))
        if attempt.deadline != before:
            attempt.deadline = attempt.deadline and max(attempt.deadline, now)
            moved.append(attempt)
    Attempt.objects.bulk_update(moved, ["deadline"], batch_size=200)


def move_clock(attempt: Attempt, minutes: int) -> None:
    """Give a locked, running attempt more minutes or fewer. The quiz's close still ends it."""
    if attempt.clock_ends_at is None:
        return
    attempt.clock_ends_at += timedelta(minutes=minutes)
    learner_id = attempt.learner_id or 0
    closes = read_closes([learner_id], attempt.lesson.windows.all())
    attempt.end_by(closes.get((learner_id, attempt.lesson_id)))
    attempt.deadline = max(attempt.deadline or attempt.clock_ends_at, timezone.now())
    attempt.save(update_fields=["clock_ends_at", "deadline"])


@transaction.atomic
def set_extra_time(course: Course, learner_id: int, percent: int) -> None:
    """For every timed quiz of the course, one that is under way included."""
    before = percent_of(course.pk, learner_id)
    if percent == before:
        return
    if percent:
        course.extra_times.update_or_create(learner_id=learner_id, defaults={"percent": percent})
    else:
        course.extra_times.filter(learner_id=learner_id).delete()
    for attempt in running(course).filter(learner_id=learner_id):
        minutes = attempt.revision.rules.minutes or 0
        move_clock(attempt, extra_minutes(minutes, percent) - extra_minutes(minutes, before))
