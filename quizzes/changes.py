"""What one request changes in an attempt. Whatever the learner did last wins, on any device."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from quizzes.kinds.base import Response
from quizzes.models import Answer


class Given(NamedTuple):
    """A form's values for a question or its flag, and when the learner gave them."""

    values: Sequence[str]
    at: datetime
    how: Sequence[str] = ()  # what the page adds about how it reads them

    def response_to(self, answer: Answer) -> Response:
        return answer.version.kind.read([*self.values, *self.how], answer.order)


@dataclass(frozen=True)
class Changes:
    """By the questions' positions. What is not named keeps its value."""

    arrived_at: datetime
    answers: dict[int, Given] = field(default_factory=dict)
    flags: dict[int, Given] = field(default_factory=dict)

    @property
    def positions(self) -> set[int]:
        return self.answers.keys() | self.flags.keys()


def fill_in(answers: Iterable[Answer], changes: Changes) -> list[Answer]:
    """Copy into `answers` whatever is newer than they are, and return the ones that it touched."""
    touched = {}
    for answer in answers:
        given, flag = changes.answers.get(answer.position), changes.flags.get(answer.position)
        if given and is_newer(given.at, answer.given_at):
            # Another device may only be sending back what it was shown.
            if (given.at, given.values) != (answer.given_at, answer.values):
                answer.response = given.response_to(answer)
            answer.given_at = given.at
            touched[answer.position] = answer
        if flag and is_newer(flag.at, answer.flagged_at):
            answer.flagged, answer.flagged_at = bool(flag.values), flag.at
            touched[answer.position] = answer
    return list(touched.values())


def is_newer(at: datetime, stored: datetime | None) -> bool:
    return stored is None or at >= stored
