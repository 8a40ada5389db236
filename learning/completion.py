"""What must be done before "Mark as complete", and what follows from it."""

from contextlib import suppress

from django.http import HttpRequest
from django.utils import timezone

from courses.access import outline_for
from courses.models import Lesson
from courses.progress import Outline, mark_complete
from learning.certificates import NotEarned, issue_certificate
from learning.visitors import taker_of
from playground.progress import unsolved_labs
from quizzes.attempts import history_of
from quizzes.history import History

REOPEN = "ask your instructor to reopen the quiz or to excuse you from it"


def _quiz_counts(request: HttpRequest, lesson: Lesson) -> bool:
    """A quiz whose questions are all void cannot be passed, and an excused one need not be."""
    counted = lesson.live_revision.question_versions.filter(question__voided=False)
    if request.user.is_authenticated:
        counted = counted.exclude(revision__lesson__excusals__learner=request.user.pk)
    return counted.exists()


def missing_for(request: HttpRequest, lesson: Lesson, history: History | None = None) -> list[str]:
    """Return what this lesson's `require` still asks of the user, in words."""
    require, missing = lesson.live_revision.require, []
    if "quiz" in require:
        history = history or history_of(taker_of(request), lesson)
        if not history.passed and _quiz_counts(request, lesson):
            missing.append(REOPEN if history.closed else "pass the quiz")
    if "labs" in require and request.user.is_authenticated:
        count = len(unsolved_labs(request.user, lesson))
        if count:
            missing.append("solve the lab" if count == 1 else f"solve {count} labs")
    return missing


def complete_lesson(request: HttpRequest, lesson: Lesson) -> Outline:
    """Tick a lesson for the signed-in user, and return their outline with it."""
    assert request.user.pk
    standing = mark_complete(request.user.pk, lesson, timezone.now())
    outline = outline_for(request, lesson.course, standing)
    if outline.finished:
        with suppress(NotEarned):
            issue_certificate(request.user.pk, lesson.course, outline)
    return outline
