"""Links between a course's pages, which change when a lesson moves or is hidden."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet
from django.utils.text import get_text_list

from courses.links import CourseFiles
from courses.models import AssetUse, Course, Lesson


def hidden_lessons(course: Course, seen_from: Lesson | None = None) -> dict[str, str]:
    """Return the address of each hidden lesson, and why it is hidden.

    Those that will appear together with the lesson `seen_from` are left out.
    """
    lessons = course.lessons.exclude(pk__in=course.lessons.live()).select_related("module")
    if seen_from:
        beside = Q(module=seen_from.module_id, published__isnull=False, archived=False)
        lessons = lessons.exclude(beside | Q(pk=seen_from.pk))
    return {lesson.get_absolute_url(): _state(lesson) for lesson in lessons}


def _state(lesson: Lesson) -> str:
    if lesson.archived:
        return "archived"
    if lesson.module.archived:
        return "in an archived module"
    if lesson.module.unpublished:
        return "in an unpublished module"
    return "a draft"


def links_to(course: Course, lessons: Iterable[Lesson]) -> QuerySet[AssetUse]:
    files, uses = CourseFiles(course), AssetUse.objects.filter(course=course)
    addresses = {lesson.get_absolute_url() for lesson in lessons}
    paths = uses.values_list("path", flat=True).distinct()
    return uses.filter(path__in=[path for path in paths if files.page_url(path) in addresses])


def pages_linking_to(course: Course, lessons: QuerySet[Lesson]) -> str:
    """Name the other pages that learners see and that link to the file of one of `lessons`."""
    shown = Q(lesson=None) | Q(lesson__in=course.lessons.live().exclude(pk__in=lessons))
    titles = set(links_to(course, lessons).filter(shown).values_list("lesson__title", flat=True))
    names = [f"“{title}”" if title else "the course's description" for title in titles]
    return get_text_list(sorted(names), "and")
