"""What the session holds for someone until they have signed in."""

import secrets
from datetime import datetime
from typing import Any

from django.http import HttpRequest

from courses.models import Lesson, Revision
from learning.answer_forms import posted_changes
from quizzes.attempts import attempts_named
from quizzes.changes import is_newer
from quizzes.dealing import Ticket, dealt_with
from quizzes.history import Taker
from quizzes.models import Answer, Attempt

VISITOR, KEPT_ANSWERS, WANTED_TICKS = "visitor", "kept_answers", "wanted_ticks"


def taker_of(request: HttpRequest, *, create: bool = False) -> Taker:
    """Only a request that writes passes `create`, so that reading makes no session."""
    if request.user.is_authenticated:
        return Taker(request.user.pk)
    if create:
        request.session.setdefault(VISITOR, secrets.token_hex(16))
    return Taker(None, request.session.get(VISITOR, ""))


def keep_answers(request: HttpRequest, ticket: Ticket) -> None:
    """Hold on to a form that cannot be graded, for the next time that its lesson is shown."""
    named = attempts_named(Taker(ticket.learner_id), ticket)
    if attempt := named.filter(revision_id=ticket.revision_id).first():
        answers = attempt.paper
    else:
        revision = Revision.objects.filter(pk=ticket.revision_id).only("quiz", "lesson").first()
        answers = dealt_with(revision.lesson.course, ticket, revision.rules) if revision else []
    posted, responses = posted_changes(request).answers, {}
    for answer in answers:
        if given := posted.get(answer.position):
            response = answer.version.kind.read(given.values, answer.order)
            responses[str(answer.version_id)] = response, given.at.isoformat()
    request.session[KEPT_ANSWERS] = {
        "lesson": ticket.lesson_id,
        "learner": ticket.learner_id or request.user.pk,
        "attempt": attempt and attempt.pk,
        "responses": responses,
    }


def take_kept_answers(
    request: HttpRequest, lesson: Lesson, under_way: Attempt | None
) -> dict[str, Any]:
    """Return kept responses by question version, once, to the person whose they are."""
    kept = request.session.get(KEPT_ANSWERS)
    if not kept or (kept["lesson"], kept["learner"]) != (lesson.pk, request.user.pk):
        return {}
    del request.session[KEPT_ANSWERS]
    if under_way and kept["attempt"] not in (None, under_way.pk):
        return {}  # they must not replace what is saved in a later attempt
    return kept.get("responses", {})


def restore_answers(answers: list[Answer], kept: dict[str, Any]) -> bool:
    """Show kept responses in place of older ones, and say whether there were any."""
    restored = False
    for answer in answers:
        if str(answer.version_id) in kept:
            response, at = kept[str(answer.version_id)]
            if is_newer(given_at := datetime.fromisoformat(at), answer.given_at):
                answer.response, answer.given_at, restored = response, given_at, True
    return restored


def want_tick(request: HttpRequest, lesson: Lesson, owner: str) -> None:
    """`owner` is the id of the user whose sign-in has expired, or empty for a visitor."""
    request.session[WANTED_TICKS] = request.session.get(WANTED_TICKS, {}) | {str(lesson.pk): owner}


def take_wanted_ticks(request: HttpRequest) -> list[str]:
    """Return, once, the ids of the lessons that this user marked before signing in."""
    wanted = request.session.pop(WANTED_TICKS, {})
    return [id_ for id_, owner in wanted.items() if owner in ("", str(request.user.pk))]
