"""Answers that could not be taken, as after a sign-in has expired, wait in the session."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest

from courses.models import Lesson, Revision
from learning.quiz_form import posted_changes
from quizzes.changes import is_newer
from quizzes.dealing import Ticket, dealt_with
from quizzes.history import Taker
from quizzes.models import Answer, Attempt

KEPT_ANSWERS = "kept_answers"


def keep_answers(request: HttpRequest, ticket: Ticket) -> None:
    """Hold on to a form that cannot be graded, for the next time that its lesson is shown."""
    if attempt := Taker(ticket.learner_id).attempt_shown_by(ticket):
        answers = attempt.paper
    else:
        revision = Revision.objects.filter(pk=ticket.revision_id).only("quiz", "lesson").first()
        answers = dealt_with(revision.lesson.course, ticket, revision.rules) if revision else []
    posted, responses = posted_changes(request).answers, {}
    for answer in answers:
        if given := posted.get(answer.position):
            responses[str(answer.version_id)] = given.response_to(answer), given.at.isoformat()
    request.session[KEPT_ANSWERS] = {
        "lesson": ticket.lesson_id,
        "learner": ticket.learner_id or request.user.pk,
        "attempt": attempt.pk if attempt else None,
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
            given_at = datetime.fromisoformat(at)
            if is_newer(given_at, answer.given_at):
                answer.response, answer.given_at = response, given_at
                restored = True
    return restored
