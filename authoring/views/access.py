"""Fetching a course or a lesson for one of its authors."""

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest

from accounts.models import User
from courses.access import SignInNeeded, get_course, rights_in
from courses.models import Course, Lesson


def signed_in_user(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise SignInNeeded
    return request.user


def get_own_course(request: HttpRequest, slug: str) -> Course:
    """Someone who may only read the course gets a 403, and an outsider a 404."""
    signed_in_user(request)
    course = get_course(request, slug)
    if not rights_in(request, course).author:
        raise PermissionDenied("Only this course's authors can change it.")
    return course


def get_own_lesson(request: HttpRequest, course_slug: str, slug: str) -> Lesson:
    """An old slug finds the lesson too, since an editor may be open while it changes."""
    course = get_own_course(request, course_slug)
    lessons = course.lessons.filter(latest__isnull=False).select_related("module", "latest")
    lessons = lessons.defer("latest__parts")
    lesson = lessons.filter(slug=slug).first() or lessons.filter(old_addresses__slug=slug).last()
    if lesson is None:
        raise Http404
    return lesson
