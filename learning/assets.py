"""Who may fetch an asset: whoever Parley would show a page that points to it."""

import re
from collections.abc import Iterator
from html import unescape

from django.http import HttpRequest

from courses.access import locked_lessons, rights_in
from courses.links import file_url
from courses.models import AssetUse, Course, Lesson
from learning.visitors import taker_of
from quizzes.attempts import history_of
from quizzes.dealing import deal
from quizzes.display import attempt_html, question_html
from quizzes.history import Taker, is_restricted


def may_fetch(request: HttpRequest, course: Course, path: str) -> bool:
    """In a restricted quiz, a picture is as private as its question or its explanation."""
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
