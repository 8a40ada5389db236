"""Who is asking, and which lessons and assets they may have."""

import re
import secrets
from collections.abc import Iterator
from html import unescape

from django.http import Http404, HttpRequest

from courses.access import get_course, locked_lessons, may_read_lesson, refusal, rights_in
from courses.links import file_url
from courses.models import AssetUse, Course, Lesson
from courses.published import live_lesson
from quizzes.attempts import history_of
from quizzes.dealing import deal
from quizzes.display import attempt_html, question_html
from quizzes.history import Taker, is_restricted

VISITOR = "visitor"  # in the session


def taker_of(request: HttpRequest, *, create: bool = False) -> Taker:
    """Only a request that writes passes `create`, so that reading makes no session."""
    if request.user.is_authenticated:
        return Taker(request.user.pk)
    if create:
        request.session.setdefault(VISITOR, secrets.token_hex(16))
    return Taker(None, request.session.get(VISITOR, ""))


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


def may_fetch(request: HttpRequest, course: Course, path: str) -> bool:
    """An asset is for whoever would be shown a page, question or explanation that points to it."""
    rights = rights_in(request, course)
    uses = AssetUse.objects.filter(course=course, path=path)
    if rights.author or path == course.cover or uses.filter(lesson=None).exists():
        return True
    lessons = course.lessons.live().exclude(pk__in=locked_lessons(request, course))
    lessons = lessons.select_related("published").defer("published__source", "published__parts")
    using = list(lessons.filter(pk__in=uses.values("lesson")))
    for lesson in using:
        if rights.staff or path in lesson.attachments:
            return True
        if not is_restricted(lesson.live_revision.rules):
            return True

    # An earlier attempt keeps its pictures after the lesson has dropped them.
    taker, link = taker_of(request), re.compile(re.escape(file_url(course, path)) + '["#]')
    suspects = using or lessons.filter(pk__in=taker.attempts.values("lesson"))
    return any(link.search(unescape(html)) for each in suspects for html in _shown(taker, each))


def _shown(taker: Taker, lesson: Lesson) -> Iterator[str]:
    """Yield all the HTML of a lesson that this person can see now."""
    revision, history = lesson.live_revision, history_of(taker, lesson)
    yield from (part for part in revision.body if isinstance(part, str))
    for attempt in reversed(history.attempts):
        yield attempt_html(attempt, show_key=history.may_see_key and bool(attempt.submitted_at))
    if taker.learner_id and history.may_start and not (history.open or history.minutes):
        _, answers = deal(lesson, history.next_number, taker.learner_id)
        yield from (question_html(answer, None) for answer in answers)
