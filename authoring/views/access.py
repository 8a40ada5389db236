"""Fetching a course or a lesson for one of its authors."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, QueryDict

from accounts.models import User
from authoring.publishing import may_create_courses
from courses.access import SignInNeeded, get_course, rights_in
from courses.forms import read_id
from courses.locks import lock_course
from courses.models import Course, Lesson, Role


def signed_in_user(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise SignInNeeded
    return request.user


def get_own_courses(request: HttpRequest) -> QuerySet[Course]:
    """Someone who writes no course, and may start none, gets a 403."""
    user = signed_in_user(request)
    if not may_create_courses(user):
        raise PermissionDenied("Only authors can write courses. Ask one for an invitation.")
    courses, roles = Course.objects.filter(staging=None), user.roles.filter(kind=Role.Kind.AUTHOR)
    return courses if user.is_superuser else courses.filter(pk__in=roles.values("course"))


def get_own_course(request: HttpRequest, slug: str) -> Course:
    """Someone who may only read the course gets a 403, and an outsider a 404."""
    signed_in_user(request)
    course = get_course(request, slug)
    if not rights_in(request, course).author:
        raise PermissionDenied("Only this course's authors can change it.")
    return course


def get_own_lesson(request: HttpRequest, course_slug: str, slug: str) -> Lesson:
    """A page may be open while addresses change, so the id in its form counts above the slug."""
    course = get_own_course(request, course_slug)
    lessons = course.lessons.filter(latest__isnull=False).select_related("module", "latest")
    lessons = lessons.defer("latest__parts")
    if "lesson_id" in request.POST:
        lesson = lessons.filter(pk=posted_id(request, "lesson_id")).first()
    else:
        formerly = lessons.filter(old_addresses__slug=slug)
        lesson = lessons.filter(slug=slug).first() or formerly.last()
    if lesson is None:
        raise Http404
    return lesson


def posted_id(request: HttpRequest, name: str) -> int:
    """Return the id in a form's field, or 0, which no row has."""
    return read_id(request.POST.get(name, ""))


@contextmanager
def posting(request: HttpRequest, course: Course) -> Iterator[QueryDict | None]:
    """Yield what was posted, if anything, and keep other staff waiting until it is saved."""
    if request.method != "POST":
        yield None
        return
    with transaction.atomic():
        lock_course(course)
        yield request.POST
