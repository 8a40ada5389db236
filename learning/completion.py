"""What must be done before "Mark as complete", and what follows from it."""

from contextlib import suppress

from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from courses.access import outline_for
from courses.models import Lesson
from courses.progress import Outline, mark_complete
from learning.access import taker_of
from learning.certificates import NotEarned, issue_certificate
from playground.progress import unsolved_labs
from quizzes.attempts import history_of
from quizzes.history import History

WANTED_TICKS = "wanted_ticks"  # in the session


def _quiz_counts(request: HttpRequest, lesson: Lesson) -> bool:
    """A quiz whose questions are all void cannot be passed, and an excused one need not be."""
    counted = lesson.live_revision.question_versions.filter(question__voided=False)
    if request.user.is_authenticated:
        counted = counted.exclude(revision__lesson__excusals__learner=request.user.pk)
    return counted.exists()


def missing_for(request: HttpRequest, lesson: Lesson, history: History | None = None) -> str:
    """Say what this lesson's `require` still asks of the user, if anything."""
    require, labs = lesson.live_revision.require, 0
    if "labs" in require and request.user.is_authenticated:
        labs = len(unsolved_labs(request.user, lesson))
    if "quiz" in require:
        history = history or history_of(taker_of(request), lesson)
        if not history.passed and _quiz_counts(request, lesson):
            return _reopen_quiz(labs) if history.closed else _pass_quiz(labs)
    if not labs:
        return ""
    return ngettext("First solve the lab.", "First solve %(count)s labs.", labs) % {"count": labs}


def _pass_quiz(labs: int) -> str:
    if not labs:
        return _("First pass the quiz.")
    return ngettext(
        "First pass the quiz and solve the lab.",
        "First pass the quiz and solve %(count)s labs.",
        labs,
    ) % {"count": labs}


def _reopen_quiz(labs: int) -> str:
    reopen = _("First ask your instructor to reopen the quiz or to excuse you from it.")
    if not labs:
        return reopen
    solve = ngettext("Also solve the lab.", "Also solve %(count)s labs.", labs) % {"count": labs}
    return f"{reopen} {solve}"


def complete_lesson(request: HttpRequest, lesson: Lesson) -> Outline:
    """Tick a lesson for the signed-in user, and return their outline with it."""
    assert request.user.pk
    standing = mark_complete(request.user.pk, lesson, timezone.now())
    outline = outline_for(request, lesson.course, standing)
    if outline.finished:
        with suppress(NotEarned):
            issue_certificate(request.user.pk, lesson.course, outline)
    return outline


def want_tick(request: HttpRequest, lesson: Lesson, owner: str) -> None:
    """`owner` is the id of the user whose sign-in has expired, or empty for a visitor."""
    request.session[WANTED_TICKS] = request.session.get(WANTED_TICKS, {}) | {str(lesson.pk): owner}


def take_wanted_ticks(request: HttpRequest) -> list[str]:
    """Return, once, the ids of the lessons that this user marked before signing in."""
    wanted = request.session.pop(WANTED_TICKS, {})
    return [id_ for id_, owner in wanted.items() if owner in ("", str(request.user.pk))]
