"""A course as its learners get it, read once for each version. Nothing here checks a right."""

import re
from typing import Any, NamedTuple

from courses.cache import per_version
from courses.models import Course, Lesson
from markup.document import Activity, Exercise, Playground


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


class Overview(NamedTuple):
    """What a course holds. `minutes` is how long all of its lessons take."""

    lessons: int
    minutes: int
    quizzes: int
    labs: int
    exercises: int
    has_mcp: bool


@per_version
def overview_of(course: Course) -> Overview:
    lessons = lesson_facts(course).values()
    return Overview(
        lessons=len(lessons),
        minutes=sum(lesson["minutes"] for lesson in lessons),
        quizzes=sum(lesson["quiz"] for lesson in lessons),
        labs=sum(lesson["labs"] for lesson in lessons),
        exercises=sum(lesson["exercises"] for lesson in lessons),
        has_mcp=any(lesson["mcp"] for lesson in lessons),
    )


@per_version
def lesson_facts(course: Course) -> dict[int, dict[str, int]]:
    """Each live lesson's length and what there is to do in it, by its id."""
    lessons = course.lessons.live().select_related("published").defer("published__source")
    facts = {}
    for lesson in lessons:
        revision = lesson.live_revision
        exercises = [each for each in revision.activities if isinstance(each, Exercise)]
        time_limit = revision.rules.minutes if revision.question_count else None
        facts[lesson.pk] = {
            "minutes": time_limit or revision.reading_minutes,
            "quiz": bool(revision.question_count),
            "timed": bool(time_limit),
            "labs": max(len(revision.labs) - len(exercises), 0),  # every exercise is a lab too
            "exercises": len(exercises),
            "mcp": any(map(_uses_mcp, revision.activities)),
        }
    return facts


def _uses_mcp(activity: Activity) -> bool:
    imports_sdk = re.search(r"\b(from|import) mcp\b", activity.source)
    return isinstance(activity, Playground) or bool(imports_sdk)
