"""Taking a posted quiz form: whose it is, and which attempt it belongs to."""

from dataclasses import dataclass
from typing import Self

from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from courses.models import Lesson
from learning.answer_forms import posted_changes
from learning.visitors import taker_of
from quizzes import attempts
from quizzes.attempts import CHANGED, NotTaken
from quizzes.changes import Changes
from quizzes.claims import claim_form
from quizzes.dealing import Ticket
from quizzes.history import History, Taker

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
        if attempts.save_answers(self.taker, self.ticket, self.changes):
            return
        if self.changes.positions:
            attempts.begin_by_answering(self.taker, self.lesson, self.ticket)
            if not attempts.save_answers(self.taker, self.ticket, self.changes):
                raise NotTaken(CHANGED)

    def submit(self, *, anyway: bool) -> History:
        posted = self.taker, self.lesson, self.ticket, self.changes
        return attempts.submit_attempt(*posted, anyway=anyway)
