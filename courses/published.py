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
    exercises: int
    has_mcp: bool
    reading_minutes: int
    time_limit: int | None  # of its quiz, in minutes

    @property
    def minutes(self) -> int:
        return self.time_limit or self.reading_minutes

    @property
    def playground_labs(self) -> int:
        """Every exercise is among `labs` too."""
        return max(len(self.labs) - self.exercises, 0)


# Where each field comes from, unless a lesson has one of that name.
COLUMNS = {
    "module_title": "module__title",
    "revision_id": "published_id",
    "questions": "published__question_count",
    "labs": "published__labs",
    "exercises": "published__exercise_count",
    "has_mcp": "published__has_mcp",
    "reading_minutes": "published__reading_minutes",
    "time_limit": "published__quiz__minutes",
}


def live_lessons(course: Course) -> list[LiveLesson]:
    """In order."""
    return list(map(LiveLesson._make, _live_lessons(course)))


@per_version
def _live_lessons(course: Course) -> list[tuple[Any, ...]]:
    """Plain tuples, which the cache reads back several times faster than named ones."""
    columns = [COLUMNS.get(field, field) for field in LiveLesson._fields]
    return list(course.lessons.live().in_order().values_list(*columns))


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
    timed: list[int]  # the lessons whose quiz has a time limit

    @property
    def hours(self) -> int:
        return round(self.minutes / 60)


@per_version
def overview_of(course: Course) -> Overview:
    lessons = live_lessons(course)
    return Overview(
        lessons=len(lessons),
        minutes=sum(lesson.minutes for lesson in lessons),
        quizzes=sum(1 for lesson in lessons if lesson.questions),
        labs=sum(lesson.playground_labs for lesson in lessons),
        exercises=sum(lesson.exercises for lesson in lessons),
        has_mcp=any(lesson.has_mcp for lesson in lessons),
        timed=[lesson.id for lesson in lessons if lesson.time_limit],
    )
