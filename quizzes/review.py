"""Spaced review: when each question that a learner has answered should come back."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta

import fsrs
from django.db.models import Q
from django.db.models.functions import Coalesce
from django.utils import timezone

from quizzes.models import Answer, Attempt, Card

# For this long after seeing a key, a right answer shows no knowledge.
FRESH = timedelta(hours=12)

STATE = ["schedule", "due_at", "answered_at", "known"]

# A missed question is due again at once, behind those that are already waiting.
_scheduler = fsrs.Scheduler(
    learning_steps=[timedelta(0)], relearning_steps=[timedelta(0)], enable_fuzzing=False
)


def _schedule(card: Card, right: bool, at: datetime) -> None:
    state = fsrs.Card.from_dict(card.schedule) if card.schedule else fsrs.Card(card.question_id)
    state, _ = _scheduler.review_card(state, fsrs.Rating.Good if right else fsrs.Rating.Again, at)
    card.schedule, card.due_at = state.to_dict(), state.due


def _take_answer(card: Card, right: bool, at: datetime) -> None:
    """The last result, with its key, is on the page just before a quiz is repeated."""
    repeated = card.answered_at is not None
    card.answered_at = max(at, card.answered_at) if repeated else at
    if not (repeated and right):
        card.known = right
        _schedule(card, right, card.answered_at)


def _save(cards: Iterable[Card]) -> None:
    Card.objects.bulk_create(
        cards,
        update_conflicts=True,
        unique_fields=["learner", "question"],
        update_fields=STATE,
    )


def record_answers(attempt: Attempt) -> None:
    """Bring a learner's cards up to date with a submitted attempt."""
    if attempt.learner_id is None or attempt.submitted_at is None:
        return
    earlier = {}
    if attempt.number > 1:
        asked = [answer.question_id for answer in attempt.paper]
        own = Card.objects.filter(learner_id=attempt.learner_id, question__in=asked)
        earlier = {row.pop("question_id"): row for row in own.values("question_id", *STATE)}
    cards = {}
    for answer in attempt.paper:
        state = earlier.get(answer.question_id, {})
        card = Card(learner_id=attempt.learner_id, question_id=answer.question_id, **state)
        _take_answer(card, answer.right, attempt.submitted_at)
        cards[answer.question_id] = card
    _save(cards.values())


def replay_answers(
    learner_ids: Collection[int], question_ids: Collection[int], *, trusted_since: datetime
) -> None:
    """Make cards anew from attempts whose marks have changed.

    A card that was reviewed after `trusted_since` stays, since that review had the right key.
    """
    question = Coalesce("correction__source__question_id", "version__question_id")
    attempts = Attempt.objects.submitted().filter(learner_id__in=learner_ids)
    answers = Answer.objects.filter(attempt__in=attempts).annotate(asked=question)
    answers = answers.filter(asked__in=question_ids).order_by("attempt__submitted_at")
    cards: dict[tuple[int, int], Card] = {}
    rows = answers.values_list("attempt__learner_id", "asked", "credit", "attempt__submitted_at")
    for learner_id, question_id, credit, at in rows:
        assert at
        blank = Card(learner_id=learner_id, question_id=question_id)
        _take_answer(cards.setdefault((learner_id, question_id), blank), credit == 1, at)
    stored = Card.objects.filter(learner_id__in=learner_ids, question_id__in=question_ids)
    for old in stored.filter(answered_at__gt=trusted_since).defer("schedule"):
        new = cards.get((old.learner_id, old.question_id))
        if new and old.answered_at > new.answered_at:
            del cards[old.learner_id, old.question_id]
    _save(cards.values())


def record_review(card: Card, right: bool) -> None:
    """Take an answer given in review or practice. No grade changes."""
    now = timezone.now()
    fresh = now - card.answered_at < FRESH
    if not (right and fresh and (card.known or card.due_at > now)):
        _schedule(card, right, now)
    card.known = right and (card.known or not fresh)
    card.answered_at = now
    card.save()


def is_due(now: datetime) -> Q:
    return Q(due_at__lte=now) & (Q(known=False) | Q(answered_at__lte=now - FRESH))


def returns_at(card: Card) -> datetime:
    """When `is_due` becomes true."""
    return max(card.due_at, card.answered_at + FRESH) if card.known else card.due_at
