"""Finding the lesson that an address names, for someone who may read it."""

from django.db.models import QuerySet
from django.http import Http404, HttpRequest

from courses.access import get_course, may_read_lesson, refusal
from courses.models import Lesson
from courses.prepared import prepared


def _live_in(course_slug: str) -> QuerySet[Lesson]:
    lessons = Lesson.objects.live().filter(course__slug=course_slug)
    unused = ["published__source", "course__description", "course__description_html"]
    return lessons.select_related("course", "published").defer(*unused)


@prepared
def _with_prose(course_slug: str, slug: str) -> QuerySet[Lesson]:
    return _live_in(course_slug).filter(slug=slug)


@prepared
def _without_prose(course_slug: str, slug: str) -> QuerySet[Lesson]:
    return _live_in(course_slug).filter(slug=slug).defer("published__parts", "published__headings")


def find_lesson(course_slug: str, lesson_slug: str, *, prose: bool = False) -> Lesson | None:
    """Return the live lesson at this address, now or formerly. Checks no rights."""
    if found := (_with_prose if prose else _without_prose)(course_slug, lesson_slug):
        return found[0]
    moved = _live_in(course_slug).filter(old_addresses__slug=lesson_slug)
    return moved.order_by("old_addresses__id").last()


def get_lesson(request: HttpRequest, course_slug: str, lesson_slug: str) -> Lesson:
    lesson = find_lesson(course_slug, lesson_slug)
    if lesson is None:
        get_course(request, course_slug)  # a private course does not tell which lessons it has
        raise Http404
    if not may_read_lesson(request, lesson):
        raise refusal(request)
    return lesson
