"""Spaced review: when each question that a learner has answered should come back."""

from collections.abc import Iterable
from datetime import datetime, timedelta

import fsrs
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from courses.models import Lesson
from courses.prepared import prepared
from quizzes.models import Answer, Attempt, Card

# For this long after seeing a key, a right answer shows no knowledge.
FRESH = timedelta(hours=12)

# A missed question is due again at once, behind those that are already waiting.
_scheduler = fsrs.Scheduler(
    learning_steps=[timedelta(0)], relearning_steps=[timedelta(0)], enable_fuzzing=False
)


def _schedule(card: Card, right: bool, at: datetime) -> None:
    state = fsrs.Card.from_dict(card.schedule) if card.schedule else fsrs.Card(card.question_id)
    state, _ = _scheduler.review_card(state, fsrs.Rating.Good if right else fsrs.Rating.Again, at)
    card.schedule, card.due_at = state.to_dict(), state.due


@prepared
def _cards(learner_id: int, lesson_id: int) -> QuerySet[Card]:
    return Card.objects.filter(learner_id=learner_id, question__lesson_id=lesson_id)


def record_answers(attempt: Attempt, answers: Iterable[Answer]) -> None:
    """Bring a learner's cards up to date with a submitted attempt."""
    if attempt.learner_id is None or attempt.submitted_at is None:
        return
    earlier = {card.question_id: card for card in _cards(attempt.learner_id, attempt.lesson_id)}
    cards = []
    for answer in answers:
        card = Card(learner_id=attempt.learner_id, question_id=answer.version.question_id)
        card.answered_at = attempt.submitted_at
        if old := earlier.get(card.question_id):
            card.schedule, card.due_at, card.known = old.schedule, old.due_at, old.known
            card.answered_at = max(card.answered_at, old.answered_at)
        # The last result, with its key, is on the page just before a quiz is repeated.
        if not (old and answer.right):
            card.known = answer.right
            _schedule(card, answer.right, card.answered_at)
        cards.append(card)
    Card.objects.bulk_create(
        cards,
        update_conflicts=True,
        unique_fields=["learner", "question"],
        update_fields=["schedule", "due_at", "answered_at", "known"],
    )


def record_review(card: Card, right: bool) -> None:
    """Take an answer given in review or practice. No grade changes."""
    now = timezone.now()
    fresh = now - card.answered_at < FRESH
    if not (right and fresh and (card.known or card.due_at > now)):
        _schedule(card, right, now)
    card.known = right and (card.known or not fresh)
    card.answered_at = now
    card.save()


def live_cards() -> QuerySet[Card]:
    return published_cards().filter(question__voided=False)


def published_cards() -> QuerySet[Card]:
    """The cards whose questions are in a live lesson, each joined to that version."""
    return Card.objects.filter(
        question__lesson__in=Lesson.objects.live(),
        question__versions__revision_id=F("question__lesson__published_id"),
    )


def is_due(now: datetime, cooled: datetime) -> Q:
    """`cooled` is `FRESH` before `now`."""
    return Q(due_at__lte=now) & (Q(known=False) | Q(answered_at__lte=cooled))


def returns_at(card: Card) -> datetime:
    """When `is_due` becomes true."""
    return max(card.due_at, card.answered_at + FRESH) if card.known else card.due_at
