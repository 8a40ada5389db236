"""Finding the lesson that an address names, for someone who may read it."""

from django.http import Http404, HttpRequest

from courses.access import may_read_lesson, refusal
from courses.models import Lesson


def find_lesson(course_slug: str, lesson_slug: str, *, prose: bool = False) -> Lesson | None:
    """Return the live lesson at this address, now or formerly. Checks no rights."""
    unused = ["published__source", "course__description", "course__description_html"]
    if not prose:
        unused += ["published__parts", "published__headings"]
    lessons = Lesson.objects.live().select_related("course", "published").defer(*unused)
    lessons = lessons.filter(course__slug=course_slug)
    try:
        return lessons.get(slug=lesson_slug)
    except Lesson.DoesNotExist:
        return lessons.filter(old_addresses__slug=lesson_slug).order_by("old_addresses__id").last()


def get_lesson(request: HttpRequest, course_slug: str, lesson_slug: str) -> Lesson:
    lesson = find_lesson(course_slug, lesson_slug)
    if lesson is None:
        raise Http404
    if not may_read_lesson(request, lesson):
        raise refusal(request)
    return lesson
