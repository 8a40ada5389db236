"""Which quizzes' keys wait for an instructor, as their report shows it."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from courses.models import CourseClass, Lesson
from markup.document import QuizRules
from quizzes.models import Attempt
from quizzes.releases import read_releases
from teaching.access import Scope


class KeyStatus(NamedTuple):
    """Of one quiz, for the classes in view."""

    slug: str
    title: str
    taken: bool
    waiting: list[int | None]
    waiting_classes: list[CourseClass]
    released: bool  # to any of them
    is_over: bool  # the quiz has closed for everyone
    comes_at: datetime | None  # when that will be


def key_statuses(scope: Scope, lesson_ids: Iterable[int]) -> list[KeyStatus]:
    """For those of the lessons that hold their key back."""
    taken = Exists(Attempt.objects.submitted().filter(lesson=OuterRef("pk")))
    lessons = Lesson.objects.filter(pk__in=lesson_ids).in_order().annotate(taken=taken)
    rows = lessons.values_list("id", "slug", "title", "taken", "published__quiz", named=True)
    releases = read_releases({row.id: QuizRules(**row.published__quiz) for row in rows})
    statuses = []
    for row in rows:
        if (release := releases.get(row.id)) and (release.classes or release.by_hand):
            waiting = [id_ for id_ in scope.class_ids if id_ in release.waiting]
            classes = [each for each in scope.classes if each.pk in waiting]
            released = not release.released.isdisjoint(scope.class_ids)
            last = release.last_close
            timing = release.is_over, last.at if last and last.for_everyone else None
            statuses.append(
                KeyStatus(row.slug, row.title, row.taken, waiting, classes, released, *timing)
            )
    return statuses


def waiting_keys(scope: Scope) -> list[KeyStatus]:
    statuses = key_statuses(scope, [quiz.id for quiz in scope.cohort.quizzes])
    return [
        status for status in statuses if status.taken and status.waiting and not status.comes_at
    ]
