"""What a public page tells search engines, and apps that show a preview of a link."""

import re
from html import unescape

from django.conf import settings
from django.http import HttpRequest

from courses.cache import fragment
from courses.models import Course, Lesson

PARAGRAPH = re.compile(r'<p(?: dir="\w+")?>(.*?)</p>', re.S)


def course_tags(request: HttpRequest, course: Course) -> str:
    return _tags(request, course, course.title, course.summary)


def lesson_tags(request: HttpRequest, lesson: Lesson) -> str:
    """A lesson is described by its first paragraph, if that comes before any question."""
    opening = next(iter(lesson.live_revision.body), None)
    paragraph = PARAGRAPH.search(opening) if isinstance(opening, str) else None
    text = unescape(re.sub("<[^>]*>", "", paragraph[1])) if paragraph else ""
    return _tags(request, lesson.course, lesson.title, text or lesson.course.summary)


def site_tags(request: HttpRequest, description: str) -> str:
    return _render(request, settings.SITE_NAME, description, settings.SITE_LOGO_URL)


def _tags(request: HttpRequest, course: Course, title: str, description: str) -> str:
    if course.access != Course.Access.PUBLIC or course.archived:
        return ""
    return _render(request, title, description, course.cover_url)


def _render(request: HttpRequest, title: str, description: str, picture: str) -> str:
    context = {
        "origin": settings.PARLEY_URL or f"{request.scheme}://{request.get_host()}",
        "path": request.path,
        "site_name": settings.SITE_NAME,
        "title": title,
        "description": description,
        "picture": picture,
    }
    return fragment("learning/sharing.html", context)
