"""Between a quiz's form and the rules.

A question's fields are `q3` and `flag3`. Beside each stands `q3-seen`, JSON of when its values
were given and what they were. Values that still equal those keep that time, so a page that was
left open never undoes what the learner did later elsewhere.
"""

import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from django.core.signing import BadSignature
from django.http import HttpRequest, QueryDict
from django.utils import timezone

from quizzes.changes import Changes, Given
from quizzes.dealing import Ticket
from quizzes.models import Answer

FIELD = re.compile(r"(?P<name>(?P<what>q|flag)(?P<position>0|[1-9][0-9]{0,8}))(?:-seen)?")
EPOCH = datetime.fromtimestamp(0, UTC)
MILLISECOND = timedelta(milliseconds=1)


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
    if seen is None:
        return Given(values, arrived_at) if any(values) else None
    return Given(values, min(seen.at, arrived_at) if values == seen.values else arrived_at)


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
