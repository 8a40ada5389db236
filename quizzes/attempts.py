"""Starting, saving and closing attempts. Whatever writes to one holds its row's lock.

A request is judged by when it arrived. One that came in time still counts if it had to wait
until its attempt was closed for being overdue.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils import timezone

from courses.models import Lesson
from courses.schedule import is_scheduled
from quizzes.changes import Changes, fill_in
from quizzes.dealing import Ticket, deal, dealt_with
from quizzes.history import History, Taker, is_restricted, read_history
from quizzes.marking import MARK_FIELDS, SCORE_FIELDS, mark_attempt, pass_mark_of, read_rulings
from quizzes.models import Answer, Attempt, AttemptQuerySet
from quizzes.results import store_results
from quizzes.review import record_answers, replay_answers


class NotTaken(Exception):
    """A form was not taken. The message is for the learner."""


class NothingAnswered(NotTaken):
    pass


CHANGED = "This quiz has changed since you opened it. Nothing was graded and no attempt was used."
ALL_VOID = "An instructor has withdrawn every question of this quiz. No attempt was used."
NONE_LEFT = "You have no attempts left, so these answers were not graded."
QUIZ_CLOSED = "This quiz has closed, so these answers were not graded."
SUBMITTED = "That attempt was already submitted, so these answers were not graded."
TIME_UP = "Time is up, so that answer was not saved."

GIVEN_FIELDS = ["response", "given_at", "flagged", "flagged_at"]


def history_of(taker: Taker, lesson: Lesson) -> History:
    """Return the attempts at a live lesson, after closing one whose time is up."""
    rules, scheduled = lesson.live_revision.rules, is_scheduled(lesson.course)
    history = read_history(taker, lesson.pk, rules, scheduled=scheduled)
    if history.open and history.open.is_late:
        close_overdue(taker.attempts.filter(lesson=lesson))
        return read_history(taker, lesson.pk, rules, scheduled=scheduled)
    return history


def answers_of(attempt: Attempt) -> list[Answer]:
    answers = attempt.answers.select_related("version").order_by("position")
    return list(answers.prefetch_related("correction__source") if attempt.regraded_at else answers)


def attempts_named(taker: Taker, ticket: Ticket) -> AttemptQuerySet:
    return taker.attempts.filter(lesson_id=ticket.lesson_id, number=ticket.number)


def _locked(taker: Taker, ticket: Ticket) -> Attempt | None:
    return next(iter(attempts_named(taker, ticket).select_for_update()), None)


class Paper(NamedTuple):
    """An attempt that this transaction holds, with answers that may not be stored yet."""

    attempt: Attempt
    answers: list[Answer]


def _find(taker: Taker, ticket: Ticket) -> Paper | None:
    attempt = _locked(taker, ticket)
    return Paper(attempt, answers_of(attempt)) if attempt else None


@transaction.atomic
def start_attempt(taker: Taker, lesson: Lesson, ticket: Ticket) -> None:
    """Make sure that the ticket's attempt exists. A second call changes nothing."""
    if paper := _begin(taker, lesson, ticket):
        _leave_open(*paper)


def _begin(taker: Taker, lesson: Lesson, ticket: Ticket) -> Paper | None:
    """None means that it was begun before."""
    history = history_of(taker, lesson)
    if ticket.number < history.next_number:
        return None
    _check_start(taker, lesson, ticket, history)
    if history.minutes:  # no question has been shown yet
        ticket, answers = deal(lesson, ticket.number, taker.learner_id)
    else:
        answers = dealt_with(lesson.course, ticket, history.rules)
    return _insert(taker, lesson, ticket, answers, history.minutes, history.closes_at)


def _check_start(taker: Taker, lesson: Lesson, ticket: Ticket, history: History) -> None:
    if history.closed:
        raise NotTaken(QUIZ_CLOSED)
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


def insert_attempt(taker: Taker, lesson: Lesson, ticket: Ticket, answers: list[Answer]) -> None:
    """Store a new attempt with no clock, unless a racing request has just done so."""
    if paper := _insert(taker, lesson, ticket, answers):
        _leave_open(*paper)


def _insert(
    taker: Taker,
    lesson: Lesson,
    ticket: Ticket,
    answers: list[Answer],
    minutes: int | None = None,
    closes_at: datetime | None = None,
) -> Paper | None:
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
    if minutes:
        attempt.clock_ends_at = attempt.started_at + timedelta(minutes=minutes)
    attempt.end_by(closes_at)
    try:
        with transaction.atomic():
            attempt.save()
    except IntegrityError:
        return None
    for answer in answers:
        answer.attempt = attempt
    if attempt.visitor:
        # A visitor's attempts are of no use once their session has ended.
        expired = timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE)
        Attempt.objects.filter(learner=None, started_at__lt=expired).delete()
    return Paper(attempt, answers)


def _leave_open(attempt: Attempt, answers: Sequence[Answer]) -> None:
    _save(answers, GIVEN_FIELDS)
    if attempt.learner_id:
        store_results(attempt.lesson, [attempt.learner_id])


def begin_by_answering(taker: Taker, lesson: Lesson, ticket: Ticket) -> None:
    _check_no_clock(lesson)
    start_attempt(taker, lesson, ticket)


def _check_no_clock(lesson: Lesson) -> None:
    """The first answer makes the attempt, unless it has a clock, which only "Start" sets going."""
    if lesson.live_revision.rules.minutes:
        raise NotTaken(CHANGED)


@transaction.atomic
def save_answers(taker: Taker, ticket: Ticket, changes: Changes) -> Attempt | None:
    """Store what has changed. None means that the attempt is not yet made."""
    attempt = _locked(taker, ticket)
    if attempt is None:
        return None
    if attempt.submitted_at and not attempt.timed_out:
        raise NotTaken(SUBMITTED)
    if _is_late(attempt, changes.arrived_at):
        raise NotTaken(TIME_UP)
    if attempt.revision_id != ticket.revision_id:
        raise NotTaken(CHANGED)
    named = attempt.answers.filter(position__in=changes.positions).select_related("version")
    for answer in fill_in(named, changes):
        answer.save(update_fields=GIVEN_FIELDS)
    if attempt.submitted_at:
        _close(attempt, answers_of(attempt), attempt.submitted_at)
    return attempt


@transaction.atomic
def submit_attempt(
    taker: Taker, lesson: Lesson, ticket: Ticket, changes: Changes, *, anyway: bool = False
) -> bool:
    """Mark the ticket's attempt. False means that it is only saved, and needs `anyway`."""
    paper = _find(taker, ticket)
    if paper is None:
        _check_no_clock(lesson)
        paper = _begin(taker, lesson, ticket) or _find(taker, ticket)
    if paper is None or (paper.attempt.submitted_at and not paper.attempt.timed_out):
        _check_repeat(taker, lesson, paper, changes)
        return True
    attempt, answers = paper
    if attempt.revision_id != ticket.revision_id or not lesson.live_revision.question_count:
        raise NotTaken(CHANGED)
    if _is_late(attempt, changes.arrived_at):  # only what was saved in time counts
        close_overdue(attempts_named(taker, ticket))
        return True

    attempt.lesson = lesson
    fill_in(answers, changes)
    if not attempt.clock_ends_at and not any(answer.response for answer in answers):
        raise NothingAnswered("Answer at least one question, then submit.")
    at_stake = attempt.clock_ends_at or lesson.live_revision.rules.attempts
    if at_stake and not (anyway or attempt.is_late) and any(map(_is_loose_end, answers)):
        _leave_open(attempt, answers)
        return False
    _close(attempt, answers, changes.arrived_at)
    return True


def _is_loose_end(answer: Answer) -> bool:
    return answer.flagged or not answer.is_complete


def _is_late(attempt: Attempt, arrived_at: datetime) -> bool:
    return attempt.deadline is not None and arrived_at >= attempt.deadline


def _check_repeat(taker: Taker, lesson: Lesson, paper: Paper | None, changes: Changes) -> None:
    """Only the same answers may come again, as after a double click or a lost reply."""
    if read_history(taker, lesson.pk, lesson.live_revision.rules).left == 0:
        raise NotTaken(NONE_LEFT)
    if paper is None:
        raise NotTaken(SUBMITTED)
    for answer in paper.answers:
        given = changes.answers.get(answer.position)
        if given and answer.version.kind.read(given.values, answer.order) != answer.response:
            raise NotTaken(SUBMITTED)


def _close(attempt: Attempt, answers: Sequence[Answer], at: datetime) -> None:
    published = Lesson.objects.filter(pk=attempt.lesson_id, published=attempt.revision_id)
    outdated = not published.exists()
    rulings = read_rulings(attempt.lesson_id, attempt.learner_id, answers, outdated=outdated)
    mark_attempt(attempt, answers, rulings)
    reopened, attempt.submitted_at = attempt.submitted_at is not None, max(at, attempt.started_at)
    if any(answer.correction for answer in answers):
        attempt.regraded_at = timezone.now()
    attempt.save(update_fields=["submitted_at", "regraded_at", *SCORE_FIELDS])
    _save(answers, [*GIVEN_FIELDS, *MARK_FIELDS])
    if attempt.learner_id:
        store_results(attempt.lesson, [attempt.learner_id])
    if reopened and attempt.learner_id:
        questions = [answer.question_id for answer in answers]
        replay_answers([attempt.learner_id], questions, trusted_since=timezone.now())
    else:
        record_answers(attempt, answers)


def _save(answers: Sequence[Answer], fields: list[str]) -> None:
    # An upsert, since bulk_update is several times slower for an exam's 60 rows.
    Answer.objects.bulk_create(
        answers, update_conflicts=True, unique_fields=["id"], update_fields=fields
    )


def close_overdue(attempts: AttemptQuerySet) -> None:
    """Mark, with what was saved, each of these attempts whose time is up."""
    now = timezone.now()
    for pk in list(attempts.open().filter(deadline__lte=now).values_list("pk", flat=True)):
        with transaction.atomic():
            still_overdue = Attempt.objects.open().filter(pk=pk, deadline__lte=now)
            for attempt in still_overdue.select_for_update():
                _close(attempt, answers_of(attempt), attempt.deadline or now)
