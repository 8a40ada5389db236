"""A course as its learners get it, read once for each version. Nothing here checks a right."""

from typing import Any, NamedTuple

from courses.cache import per_version
from courses.models import Course, Lesson


class LiveLesson(NamedTuple):
    id: int
    slug: str
    title: str
    module_id: int
    module_title: str
    revision_id: int
    questions: int
    labs: list[str]


def live_lessons(course: Course) -> list[LiveLesson]:
    """In order."""
    return list(map(LiveLesson._make, _live_lessons(course)))


@per_version
def _live_lessons(course: Course) -> list[tuple[Any, ...]]:
    lessons = course.lessons.live().in_order()
    rows = lessons.values_list(
        *("id", "slug", "title", "module_id", "module__title"),
        *("published_id", "published__question_count", "published__labs"),
    )
    return list(rows)


def live_lesson(course: Course, **named: int | str) -> Lesson | None:
    """The live lesson with this `slug` or `pk`, with its published revision."""
    lesson = _live_lesson(course, **named)
    if lesson:
        lesson.course = course
    return lesson


@per_version
def _live_lesson(course: Course, **named: int | str) -> Lesson | None:
    lessons = Lesson.objects.live().filter(course=course, **named)
    return lessons.select_related("published").defer("published__source").first()
