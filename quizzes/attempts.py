"""Starting, saving and closing attempts. Whatever writes to one holds its row's lock.

A request is judged by when it arrived. One that came in time still counts if it had to wait
until its attempt was closed for being overdue.
"""

from contextlib import suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy

from courses.locks import hold_course
from courses.models import Lesson
from courses.pacing import delete_gently
from courses.schedule.windows import is_scheduled
from quizzes.changes import Changes, fill_in
from quizzes.dealing import Ticket, deal, dealt_with
from quizzes.history import History, Taker, is_restricted, read_history
from quizzes.marking import MARK_FIELDS, lock_rulings, mark_attempt, pass_mark_of, rulings_for
from quizzes.models import Answer, Attempt, AttemptQuerySet
from quizzes.results import store_only_attempt, store_results
from quizzes.review import record_answers, replay_answers


class NotTaken(Exception):
    """A form was not taken. The message is for the learner."""


class NothingAnswered(NotTaken):
    pass


CHANGED = gettext_lazy(
    "This quiz has changed since you opened it. Nothing was graded and no attempt was used."
)
ALL_VOID = gettext_lazy(
    "An instructor has withdrawn every question of this quiz. No attempt was used."
)
NONE_LEFT = gettext_lazy("You have no attempts left, so these answers were not graded.")
QUIZ_CLOSED = gettext_lazy("This quiz has closed, so these answers were not graded.")
SUBMITTED = gettext_lazy("That attempt was already submitted, so these answers were not graded.")
TIME_UP = gettext_lazy("Time is up, so that answer was not saved.")

GIVEN_FIELDS = ["response", "given_at", "flagged", "flagged_at"]


def history_of(taker: Taker, lesson: Lesson, *, lock: bool = False) -> History:
    """Return the attempts at a live lesson, after closing one whose time is up."""
    rules, scheduled = lesson.live_revision.rules, is_scheduled(lesson.course)
    history = read_history(taker, lesson.pk, rules, scheduled=scheduled, lock=lock)
    if history.open and history.open.is_late:
        close_overdue(taker.attempts.filter(lesson=lesson))
        return read_history(taker, lesson.pk, rules, scheduled=scheduled, lock=lock)
    return history


@transaction.atomic
def start_attempt(taker: Taker, lesson: Lesson, ticket: Ticket, at: datetime | None = None) -> None:
    """Make sure that the ticket's attempt exists. A second call changes nothing."""
    lock_rulings(lesson.pk)
    # Whoever moves its close, or grants more time, either comes first or finds the attempt.
    lesson.course = hold_course(lesson.course)
    history = history_of(taker, lesson)
    if ticket.number >= history.next_number:
        insert_attempt(_begin(taker, lesson, ticket, history, at or timezone.now()))


def save_first_answers(taker: Taker, lesson: Lesson, ticket: Ticket, changes: Changes) -> None:
    """For when `save_answers` has found no attempt."""
    _check_no_clock(lesson)
    start_attempt(taker, lesson, ticket, changes.arrived_at)
    if not save_answers(taker, ticket, changes):
        raise NotTaken(CHANGED)


def _check_no_clock(lesson: Lesson) -> None:
    """The first answer makes the attempt, unless it has a clock, which only "Start" sets going."""
    if lesson.live_revision.rules.minutes:
        raise NotTaken(CHANGED)


def _begin(taker: Taker, lesson: Lesson, ticket: Ticket, history: History, at: datetime) -> Attempt:
    """Return the next attempt, not yet stored."""
    if history.closes_at and history.closes_at <= at:
        raise NotTaken(QUIZ_CLOSED)
    _check_start(taker, lesson, ticket, history)
    if history.minutes:  # no question has been shown yet
        ticket, answers = deal(lesson, ticket.number, taker.learner_id)
    else:
        answers = dealt_with(lesson.course, ticket, history.rules)
    attempt = new_attempt(taker, lesson, ticket, answers)
    attempt.started_at = at
    if history.minutes:
        attempt.clock_ends_at = at + timedelta(minutes=history.minutes)
    attempt.end_by(history.closes_at)
    return attempt


def _check_start(taker: Taker, lesson: Lesson, ticket: Ticket, history: History) -> None:
    if history.left == 0:
        raise NotTaken(NONE_LEFT)
    if ticket.lesson_id != lesson.pk or not lesson.live_revision.question_count:
        raise NotTaken(CHANGED)
    if history.open or (is_restricted(history.rules) and not taker.learner_id):
        raise NotTaken(CHANGED)
    if ticket.revision_id != lesson.published_id:
        older = lesson.revisions.filter(pk=ticket.revision_id).only("quiz").first()
        if older is None or older.rules != history.rules:
            raise NotTaken(CHANGED)


def new_attempt(taker: Taker, lesson: Lesson, ticket: Ticket, answers: list[Answer]) -> Attempt:
    """Return an attempt with no clock, not yet stored."""
    if not answers:
        raise NotTaken(ALL_VOID)
    attempt = Attempt(
        learner_id=taker.learner_id,
        visitor=taker.visitor,
        lesson=lesson,
        revision_id=ticket.revision_id,
        number=ticket.number,
        pass_mark=pass_mark_of(lesson),
    )
    attempt.paper = answers
    return attempt


def insert_attempt(attempt: Attempt) -> None:
    """Store a new attempt, unless a racing request has just done so."""
    with suppress(IntegrityError), transaction.atomic():
        _store(attempt)


@transaction.atomic
def save_answers(taker: Taker, ticket: Ticket, changes: Changes) -> Attempt | None:
    """Store what has changed. None means that the attempt is not yet made."""
    attempt = taker.attempt_for(ticket, lock=True)
    if attempt is None:
        return None
    if attempt.submitted_at and not attempt.timed_out:
        raise NotTaken(SUBMITTED)
    if attempt.is_late_at(changes.arrived_at):
        raise NotTaken(TIME_UP)
    if attempt.revision_id != ticket.revision_id:
        raise NotTaken(CHANGED)
    named = attempt.answers.filter(position__in=changes.positions).select_related("version")
    for answer in fill_in(named, changes):
        answer.save(update_fields=GIVEN_FIELDS)
    if attempt.submitted_at:
        _close(attempt, attempt.submitted_at)
    return attempt


def submit_attempt(
    taker: Taker, lesson: Lesson, ticket: Ticket, changes: Changes, *, anyway: bool = False
) -> History:
    """Mark the ticket's attempt. If it is still open in what is returned, it needs `anyway`."""
    try:
        return _submit(taker, lesson, ticket, changes, anyway)
    except IntegrityError:  # a racing request has just made the attempt
        return _submit(taker, lesson, ticket, changes, anyway)


@transaction.atomic
def _submit(
    taker: Taker, lesson: Lesson, ticket: Ticket, changes: Changes, anyway: bool
) -> History:
    lock_rulings(lesson.pk)
    history = history_of(taker, lesson, lock=True)
    if ticket.number >= history.next_number:
        _check_no_clock(lesson)
        history.attempts.append(_begin(taker, lesson, ticket, history, changes.arrived_at))
    attempt = history.numbered(ticket.number)
    if attempt is None or (attempt.submitted_at and not attempt.timed_out):
        _check_repeat(history, attempt, changes)
        return history
    if attempt.revision_id != ticket.revision_id or not lesson.live_revision.question_count:
        raise NotTaken(CHANGED)
    if attempt.is_late_at(changes.arrived_at):  # only what was saved in time counts
        return history

    attempt.lesson = lesson
    fill_in(attempt.paper, changes)
    if not attempt.clock_ends_at and not any(answer.response for answer in attempt.paper):
        raise NothingAnswered(gettext_lazy("Answer at least one question, then submit."))
    at_stake = attempt.clock_ends_at or history.rules.attempts
    if at_stake and not (anyway or attempt.is_late) and any(map(_is_loose_end, attempt.paper)):
        _store(attempt)
    else:
        _close(attempt, changes.arrived_at)
    return history


def _is_loose_end(answer: Answer) -> bool:
    return answer.flagged or not answer.is_complete


def _check_repeat(history: History, attempt: Attempt | None, changes: Changes) -> None:
    """Only the same answers may come again, as after a double click or a lost reply."""
    if history.left == 0:  # every later form is told so, whatever it holds
        raise NotTaken(NONE_LEFT)
    if attempt is None:
        raise NotTaken(SUBMITTED)
    for answer in attempt.paper:
        given, kind = changes.answers.get(answer.position), answer.version.kind
        if given and kind.values(given.response_to(answer), answer.order) != answer.values:
            raise NotTaken(SUBMITTED)


def _close(attempt: Attempt, at: datetime) -> None:
    answers, reopened = attempt.paper, attempt.submitted_at is not None
    mark_attempt(attempt, answers, rulings_for(attempt))
    attempt.submitted_at = max(at, attempt.started_at)
    if any(answer.correction for answer in answers):
        attempt.regraded_at = timezone.now()
    _store(attempt, reopened=reopened)
    if reopened and attempt.learner_id:
        questions = [answer.question_id for answer in answers]
        replay_answers([attempt.learner_id], questions, trusted_since=timezone.now())
    else:
        record_answers(attempt)


def _store(attempt: Attempt, *, reopened: bool = False) -> None:
    attempt.save()
    for answer in attempt.paper:
        answer.attempt = attempt
    # An upsert, since bulk_update is several times slower for an exam's 60 rows.
    fields = [*GIVEN_FIELDS, *MARK_FIELDS]
    Answer.objects.bulk_create(
        attempt.paper, update_conflicts=True, unique_fields=["id"], update_fields=fields
    )
    if attempt.learner_id is None:
        return
    if attempt.number == 1 and not reopened:  # it was under way, so none can have followed it
        store_only_attempt(attempt.learner_id, attempt)
    else:
        store_results(attempt.lesson, [attempt.learner_id])


def forget_visitors() -> None:
    """A visitor's attempts are of no use once their session has ended."""
    expired = timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE)
    delete_gently(Attempt.objects.filter(learner=None, started_at__lt=expired))


def close_overdue(attempts: AttemptQuerySet) -> None:
    """Mark, with what was saved, each of these attempts whose time is up."""
    now = timezone.now()
    for pk in list(attempts.open().filter(deadline__lte=now).values_list("pk", flat=True)):
        with transaction.atomic():
            still_overdue = Attempt.objects.open().filter(pk=pk, deadline__lte=now)
            for attempt in still_overdue.locked():
                _close(attempt, attempt.deadline or now)
