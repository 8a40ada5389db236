"""Finding the lesson that an address names, for someone who may read it."""

from django.http import Http404, HttpRequest

from courses.access import get_course, may_read_lesson, refusal
from courses.models import Course, Lesson
from courses.published import live_lesson


def find_lesson(course: Course, slug: str) -> Lesson | None:
    """Return the live lesson at this address, now or formerly. Checks no rights."""
    if lesson := live_lesson(course, slug=slug):
        return lesson
    moved = course.lessons.live().filter(old_addresses__slug=slug)
    return moved.order_by("old_addresses__id").last()


def get_lesson(request: HttpRequest, course_slug: str, lesson_slug: str) -> Lesson:
    lesson = find_lesson(get_course(request, course_slug), lesson_slug)
    if lesson is None:
        raise Http404
    if not may_read_lesson(request, lesson):
        raise refusal(request)
    return lesson
