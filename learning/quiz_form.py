"""Reading a quiz's posted form: whose it is, which attempt it belongs to, and its answers.

A question's fields are `q3` and `flag3`. Beside each stands `q3-seen`, JSON of when its values
were given and what they were. Values that still equal those keep that time, so a page that was
left open never undoes what the learner did later elsewhere. A kind may add `how-q3`, which it
reads after the values.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self

from django.core.signing import BadSignature
from django.http import HttpRequest, QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from courses.models import Lesson
from learning.access import taker_of
from quizzes import attempts
from quizzes.attempts import CHANGED, NotTaken
from quizzes.changes import Changes, Given
from quizzes.claims import claim_form
from quizzes.dealing import Ticket
from quizzes.history import History, Taker
from quizzes.models import Answer

FIELD = re.compile(r"(?P<name>(?P<what>q|flag)(?P<position>0|[1-9][0-9]{0,8}))(?:-seen)?")
EPOCH = datetime.fromtimestamp(0, UTC)
MILLISECOND = timedelta(milliseconds=1)

EXPIRED = _("Your sign-in has expired. Sign in again: your answers are kept.")
OTHER_USER = _("Someone else has signed in since this quiz was opened, so nothing was graded.")


@dataclass
class PostedQuiz:
    taker: Taker
    lesson: Lesson
    ticket: Ticket
    changes: Changes

    @classmethod
    def of(cls, request: HttpRequest, lesson: Lesson, ticket: Ticket | None) -> Self:
        """Raises `NotTaken`. A visitor's form goes to the account that they have signed in to."""
        if ticket is None or ticket.lesson_id != lesson.pk:
            raise NotTaken(CHANGED)
        if ticket.learner_id not in (None, request.user.pk):
            raise NotTaken(OTHER_USER)
        changes = posted_changes(request)
        if request.user.pk and not ticket.learner_id:
            ticket, changes = claim_form(request.user.pk, lesson, ticket, changes)
        return cls(taker_of(request, create=True), lesson, ticket, changes)

    def start(self) -> None:
        attempts.start_attempt(self.taker, self.lesson, self.ticket)

    def save(self) -> None:
        saved = attempts.save_answers(self.taker, self.ticket, self.changes)
        if not saved and self.changes.positions:
            attempts.save_first_answers(self.taker, self.lesson, self.ticket, self.changes)

    def submit(self, *, anyway: bool) -> History:
        return attempts.submit_attempt(
            self.taker, self.lesson, self.ticket, self.changes, anyway=anyway
        )


def read_ticket(form: QueryDict) -> Ticket | None:
    try:
        return Ticket.unsign(form.get("ticket", ""))
    except BadSignature:
        return None


def posted_changes(request: HttpRequest) -> Changes:
    """The server notes a request's arrival before it has to wait for anything."""
    return read_changes(request.POST, request.META.get("parley.arrived_at"))


def read_changes(form: QueryDict, arrived_at: datetime | None = None) -> Changes:
    changes = Changes(arrived_at or timezone.now())
    for field in filter(None, map(FIELD.fullmatch, form)):
        if given := _read_field(form, field["name"], changes.arrived_at):
            named = changes.answers if field["what"] == "q" else changes.flags
            named[int(field["position"])] = given
    return changes


def _read_field(form: QueryDict, name: str, arrived_at: datetime) -> Given | None:
    values, seen = form.getlist(name), _read_seen(form.get(f"{name}-seen", ""))
    if seen is None and not any(values):
        return None
    at = min(seen.at, arrived_at) if seen and values == seen.values else arrived_at
    return Given(values, at, form.getlist(f"how-{name}"))


def _read_seen(text: str) -> Given | None:
    try:
        milliseconds, values = json.loads(text)
        return Given(values, EPOCH + milliseconds * MILLISECOND)
    except (ValueError, TypeError, OverflowError, RecursionError):
        return None


def in_milliseconds(at: datetime | None) -> int:
    return ((at or EPOCH) - EPOCH) // MILLISECOND


def seen_fields(answers: Iterable[Answer]) -> dict[str, str]:
    """By a field's name, the value of its `-seen`."""
    seen = {}
    for answer in answers:
        if answer.response or answer.given_at:
            seen[f"q{answer.position}"] = [in_milliseconds(answer.given_at), answer.values]
        if answer.flagged or answer.flagged_at:
            values = ["on"] if answer.flagged else []
            seen[f"flag{answer.position}"] = [in_milliseconds(answer.flagged_at), values]
    return {name: json.dumps(value) for name, value in seen.items()}
