"""Which quizzes' keys wait for an instructor, as their report shows it."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from courses.models import CourseClass
from courses.published import LiveLesson
from quizzes.history import restricted_quizzes
from quizzes.models import Attempt
from quizzes.releases import read_releases
from teaching.access import Scope


class KeyStatus(NamedTuple):
    """Of one quiz, for the classes in view."""

    quiz: LiveLesson
    waiting: list[int | None]
    waiting_classes: list[CourseClass]
    released: bool  # to any of them
    is_over: bool  # the quiz has closed for everyone
    comes_at: datetime | None  # when that will be


def key_statuses(scope: Scope, quizzes: list[LiveLesson]) -> list[KeyStatus]:
    """For those of the quizzes that hold their key back."""
    releases = read_releases(restricted_quizzes(scope.course))
    statuses = []
    for quiz in quizzes:
        if (release := releases.get(quiz.id)) and (release.classes or release.by_hand):
            waiting = [id_ for id_ in scope.class_ids if id_ in release.waiting]
            classes = [each for each in scope.classes if each.pk in waiting]
            released = not release.released.isdisjoint(scope.class_ids)
            last = release.last_close
            comes_at = last.at if last and last.for_everyone else None
            statuses.append(KeyStatus(quiz, waiting, classes, released, release.is_over, comes_at))
    return statuses


def waiting_keys(scope: Scope) -> list[LiveLesson]:
    """The quizzes that someone has taken, and whose key will not come by itself."""
    statuses = key_statuses(scope, scope.cohort.quizzes)
    held = {each.quiz.id: each.quiz for each in statuses if each.waiting and not each.comes_at}
    if not held:
        return []
    submitted = Attempt.objects.submitted().filter(lesson=OuterRef("pk"))
    taken = scope.course.lessons.filter(Exists(submitted), pk__in=held).in_order()
    return [held[id_] for id_ in taken.values_list("pk", flat=True)]
