"""A course as its learners get it, read once for each version. Nothing here checks a right."""

from courses.cache import per_version
from courses.models import Course, Lesson


@per_version
def live_lessons(course: Course) -> list[tuple[int, str, str, int, str]]:
    """In order, each as its id, slug and title and its module's id and title."""
    lessons = course.lessons.live().in_order()
    return list(lessons.values_list("id", "slug", "title", "module_id", "module__title"))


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
