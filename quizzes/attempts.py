"""Starting, saving and closing attempts. Whatever writes to one holds its row's lock."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.http import QueryDict
from django.utils import timezone

from accounts.models import User
from courses.models import Lesson
from courses.prepared import prepared
from quizzes.grading import grade
from quizzes.history import History, Taker, is_restricted, read_history
from quizzes.models import Allowance, Answer, Attempt, AttemptQuerySet, Question
from quizzes.review import record_answers
from quizzes.sheets import Ticket, deal, fill_in


class Refused(Exception):
    """A form was not taken. The message is for the learner."""


class NothingAnswered(Refused):
    pass


CHANGED = "This quiz has changed since you opened it. Nothing was graded and no attempt was used."
NONE_LEFT = "You have no attempts left, so these answers were not graded."
TAKEN = "That attempt was already submitted, so these answers were not graded."
TIME_UP = "Time is up, so that answer was not saved."


def history_of(taker: Taker, lesson: Lesson) -> History:
    """Return the attempts at a live lesson, after closing one whose time is up."""
    rules = lesson.live_revision.rules
    history = read_history(taker, lesson.pk, rules)
    if history.open and history.open.is_late:
        close_overdue(taker.attempts.filter(lesson=lesson))
        return read_history(taker, lesson.pk, rules)
    return history


def pass_mark_of(lesson: Lesson) -> float:
    own = lesson.live_revision.rules.pass_mark
    return lesson.course.pass_mark if own is None else own


@prepared
def _answers(attempt_id: int) -> QuerySet[Answer]:
    answers = Answer.objects.filter(attempt_id=attempt_id)
    return answers.select_related("version").order_by("position")


def answers_of(attempt: Attempt) -> list[Answer]:
    return _answers(attempt.pk)


@prepared
def _lock(learner_id: int, lesson_id: int, number: int) -> QuerySet[Attempt]:
    named = Attempt.objects.filter(learner_id=learner_id, lesson_id=lesson_id, number=number)
    return named.select_for_update()


def _locked(taker: Taker, ticket: Ticket) -> Attempt | None:
    if taker.learner_id:
        return next(iter(_lock(taker.learner_id, ticket.lesson_id, ticket.number)), None)
    named = taker.attempts.filter(lesson_id=ticket.lesson_id, number=ticket.number)
    return named.select_for_update().first()


def _insert(attempt: Attempt, answers: Sequence[Answer]) -> bool:
    """Store a new attempt, unless a racing request has just done so."""
    try:
        with transaction.atomic():
            attempt.save()
    except IntegrityError:
        return False
    for answer in answers:
        answer.attempt = attempt
    Answer.objects.bulk_create(answers)
    if attempt.visitor:
        # A visitor's attempts are of no use once their session has ended.
        expired = timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE)
        Attempt.objects.filter(learner=None, started_at__lt=expired).delete()
    return True


def _new_attempt(
    taker: Taker, lesson: Lesson, ticket: Ticket, history: History
) -> tuple[Attempt, list[Answer]]:
    """Return the unsaved attempt that a ticket stands for, if the rules allow one more."""
    if history.left == 0:
        raise Refused(NONE_LEFT)
    if not lesson.live_revision.question_count:
        raise Refused(CHANGED)
    if history.open or (is_restricted(history.rules) and not taker.learner_id):
        raise Refused(CHANGED)
    if ticket.revision_id != lesson.published_id:
        older = lesson.revisions.filter(pk=ticket.revision_id).only("quiz").first()
        if older is None or older.rules != history.rules:
            raise Refused(CHANGED)
    if history.minutes:  # no question has been shown yet
        ticket = replace(ticket, revision_id=lesson.live_revision.pk)
    attempt = Attempt(
        learner_id=taker.learner_id,
        visitor=taker.visitor,
        lesson=lesson,
        revision_id=ticket.revision_id,
        number=ticket.number,
        pass_mark=pass_mark_of(lesson),
    )
    if history.minutes:
        attempt.deadline = attempt.started_at + timedelta(minutes=history.minutes)
    return attempt, deal(ticket, history.rules)


def start_attempt(taker: Taker, lesson: Lesson, ticket: Ticket) -> None:
    """Make sure that the ticket's attempt exists. A second call changes nothing."""
    history = history_of(taker, lesson)
    if all(attempt.number != ticket.number for attempt in history.attempts):
        attempt, answers = _new_attempt(taker, lesson, ticket, history)
        with transaction.atomic():
            _insert(attempt, answers)


@transaction.atomic
def save_answers(
    taker: Taker, ticket: Ticket, form: QueryDict, *, everything: bool = False
) -> bool:
    """Store the questions that the form names. False means that the attempt is not yet made."""
    attempt = _locked(taker, ticket)
    if attempt is None:
        return False
    if attempt.submitted_at or attempt.is_late:
        raise Refused(TIME_UP if attempt.is_late else TAKEN)
    if attempt.revision_id != ticket.revision_id:
        raise Refused(CHANGED)
    answers = attempt.answers.all()
    if not everything:
        named = form.getlist("questions") + form.getlist("flags")
        answers = answers.filter(position__in=[n for n in named if re.fullmatch("[0-9]{1,5}", n)])
    this_save = form.get("sequence", "")[:40]
    current = [answer for answer in answers if not _overtaken(this_save, answer.last_save)]
    changed = fill_in(current, form)
    for answer in current if this_save else changed:
        answer.last_save = this_save
        answer.save(update_fields=["picked", "flagged", "last_save"])
    return True


def _overtaken(this_save: str, last_save: str) -> bool:
    """A request that a tab gave up on can still arrive after that tab's next one."""
    return this_save.partition(":")[0] == last_save.partition(":")[0] and this_save < last_save


@transaction.atomic
def submit_attempt(taker: Taker, lesson: Lesson, ticket: Ticket, form: QueryDict) -> None:
    """Grade the ticket's attempt. After its deadline, only what was saved in time counts."""
    attempt = _locked(taker, ticket)
    if attempt is None:
        history = read_history(taker, lesson.pk, lesson.live_revision.rules)
        if history.minutes:
            raise Refused(CHANGED)
        if history.next_number <= ticket.number:
            attempt, answers = _new_attempt(taker, lesson, ticket, history)
            _take_form(attempt, answers, form)
            _mark(attempt, answers, timezone.now())
            if _insert(attempt, answers):
                return record_answers(attempt, answers)
        attempt = _locked(taker, ticket)
    if attempt is None or attempt.submitted_at:
        if read_history(taker, lesson.pk, lesson.live_revision.rules).left == 0:
            raise Refused(NONE_LEFT)
        if attempt is None or fill_in(answers_of(attempt), form):
            raise Refused(TAKEN)
        return None  # the same answers again, as after a double click or a lost reply
    if attempt.revision_id != ticket.revision_id or not lesson.live_revision.question_count:
        raise Refused(CHANGED)
    answers = answers_of(attempt)
    if not attempt.is_late:
        _take_form(attempt, answers, form)
    _close(attempt, answers)


def _take_form(attempt: Attempt, answers: list[Answer], form: QueryDict) -> None:
    fill_in(answers, form)
    if not attempt.deadline and not any(answer.picked for answer in answers):
        raise NothingAnswered("Answer at least one question, then submit.")


@prepared
def _voided(lesson_id: int) -> QuerySet[Question, int]:
    return Question.objects.filter(lesson_id=lesson_id, voided=True).values_list("pk", flat=True)


def _mark(attempt: Attempt, answers: Sequence[Answer], at: datetime) -> None:
    voided = _voided(attempt.lesson_id)
    for answer in answers:
        answer.voided = answer.version.question_id in voided
    grade(attempt, answers)
    attempt.submitted_at = min(at, attempt.deadline or at)


def _close(attempt: Attempt, answers: Sequence[Answer]) -> None:
    _mark(attempt, answers, timezone.now())
    attempt.save(update_fields=["submitted_at", "right", "total", "passed"])
    # An upsert, since bulk_update is several times slower for an exam's 60 rows.
    marks = ["picked", "flagged", "right", "voided"]
    Answer.objects.bulk_create(
        answers, update_conflicts=True, unique_fields=["id"], update_fields=marks
    )
    record_answers(attempt, answers)


def close_overdue(attempts: AttemptQuerySet) -> None:
    """Grade, with what was saved, each of these attempts whose time is up."""
    now = timezone.now()
    for pk in list(attempts.open().filter(deadline__lte=now).values_list("pk", flat=True)):
        with transaction.atomic():
            still_overdue = Attempt.objects.open().filter(pk=pk, deadline__lte=now)
            for attempt in still_overdue.select_for_update():
                _close(attempt, answers_of(attempt))


@prepared
def _overdue(learner_id: int, now: datetime) -> QuerySet[Attempt, int]:
    own = Attempt.objects.open().filter(learner_id=learner_id)
    return own.filter(deadline__lte=now).values_list("pk", flat=True)


def close_abandoned(learner_id: int) -> None:
    """`close_overdue` for one learner, at the cost of one quick query when there is none."""
    if overdue := _overdue(learner_id, timezone.now()):
        close_overdue(Attempt.objects.filter(pk__in=overdue))


@transaction.atomic
def grant(learner: User, lesson: Lesson, attempts: int = 0, minutes: int = 0) -> None:
    """Add attempts, or minutes for each attempt, one that is under way included."""
    own = Attempt.objects.filter(learner=learner, lesson=lesson)
    close_overdue(own)
    allowance, _ = Allowance.objects.get_or_create(learner=learner, lesson=lesson)
    allowance.attempts, allowance.minutes = F("attempts") + attempts, F("minutes") + minutes
    allowance.save()
    own.open().update(deadline=F("deadline") + timedelta(minutes=minutes))


@transaction.atomic
def claim_attempts(visitor: str, learner_id: int) -> None:
    """Move a visitor's attempts into their account, where the quiz still allows them."""
    # Two claims take turns, or both would pick the same next number.
    User.objects.select_for_update(no_key=True).only("id").get(pk=learner_id)
    made = Taker(None, visitor).attempts.order_by("number").select_for_update()
    for attempt in made:
        lesson = Lesson.objects.live().filter(pk=attempt.lesson_id).first()
        if lesson is None or is_restricted(lesson.live_revision.rules):
            continue
        history = read_history(Taker(learner_id), lesson.pk, lesson.live_revision.rules)
        attempt.learner_id, attempt.visitor, attempt.number = learner_id, "", history.next_number
        if under_way := history.open:
            if not attempt.submitted_at:
                continue
            # Reports rely on submitted attempts being numbered from 1 without a gap.
            attempt.number, under_way.number = under_way.number, attempt.number
            under_way.save(update_fields=["number"])
        attempt.save()
        if attempt.submitted_at:
            record_answers(attempt, answers_of(attempt))
    made.delete()
