"""What the session holds for someone until they have signed in."""

import secrets
from typing import Any

from django.http import HttpRequest, QueryDict

from courses.models import Lesson, Revision
from quizzes.attempts import answers_of
from quizzes.history import Taker
from quizzes.models import Attempt
from quizzes.sheets import Ticket, deal, fill_in

VISITOR, KEPT_ANSWERS, WANTED_TICKS = "visitor", "kept_answers", "wanted_ticks"


def taker_of(request: HttpRequest, *, create: bool = False) -> Taker:
    """Only a request that writes passes `create`, so that reading makes no session."""
    if request.user.is_authenticated:
        return Taker(request.user.pk)
    if create:
        request.session.setdefault(VISITOR, secrets.token_hex(16))
    return Taker(None, request.session.get(VISITOR, ""))


def keep_answers(request: HttpRequest, ticket: Ticket, form: QueryDict) -> None:
    """Hold on to a form that cannot be graded, for the next time that its lesson is shown."""
    attempts = Taker(ticket.learner_id).attempts.filter(revision_id=ticket.revision_id)
    if attempt := attempts.filter(number=ticket.number).first():
        answers = answers_of(attempt)
    else:
        revision = Revision.objects.filter(pk=ticket.revision_id).only("quiz").first()
        answers = deal(ticket, revision.rules) if revision else []
    for answer in answers:
        answer.picked = []  # only what this browser sent
    request.session[KEPT_ANSWERS] = {
        "lesson": ticket.lesson_id,
        "learner": request.user.pk or ticket.learner_id,
        "attempt": attempt and attempt.pk,
        "picks": {str(answer.version_id): answer.picked for answer in fill_in(answers, form)},
    }


def take_kept_answers(
    request: HttpRequest, lesson: Lesson, under_way: Attempt | None
) -> dict[str, Any]:
    """Return kept picks by question version, once, to the person whose they are."""
    kept = request.session.get(KEPT_ANSWERS)
    if not kept or (kept["lesson"], kept["learner"]) != (lesson.pk, request.user.pk):
        return {}
    del request.session[KEPT_ANSWERS]
    # Picks from an earlier attempt must not replace what is saved in a later one.
    return {} if under_way and kept["attempt"] not in (None, under_way.pk) else kept["picks"]


def want_tick(request: HttpRequest, lesson: Lesson, owner: str) -> None:
    """`owner` is the id of the user whose sign-in has expired, or empty for a visitor."""
    request.session[WANTED_TICKS] = request.session.get(WANTED_TICKS, {}) | {str(lesson.pk): owner}


def take_wanted_ticks(request: HttpRequest) -> list[str]:
    """Return, once, the ids of the lessons that this user marked before signing in."""
    wanted = request.session.pop(WANTED_TICKS, {})
    return [id_ for id_, owner in wanted.items() if owner in ("", str(request.user.pk))]
