"""Spaced review: when each question that a learner has answered should come back."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta

import fsrs
from django.db.models import Q, QuerySet
from django.utils import timezone

from markup.document import QuizRules
from quizzes.history import hidden_keys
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


def record_answers(attempt: Attempt, answers: Iterable[Answer]) -> None:
    """Bring a learner's cards up to date with a submitted attempt."""
    if attempt.learner_id is None or attempt.submitted_at is None:
        return
    stored = Card.objects.filter(
        learner_id=attempt.learner_id, question__lesson_id=attempt.lesson_id
    )
    earlier = {card.question_id: card for card in stored}
    cards = []
    for answer in answers:
        card = Card(learner_id=attempt.learner_id, question_id=answer.version.question_id)
        card.answered_at = attempt.submitted_at
        if old := earlier.get(card.question_id):
            card.schedule, card.due_at, card.known = old.schedule, old.due_at, old.known
        # The last result, with its key, is on the page just before a quiz is repeated.
        if not (old and answer.right):
            card.known = answer.right
            _schedule(card, answer.right, attempt.submitted_at)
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


def cards_in(revision_ids: Collection[int]) -> QuerySet[Card]:
    """The cards whose questions count and stand in these published revisions."""
    return Card.objects.filter(
        question__versions__revision_id__in=revision_ids, question__voided=False
    )


def reviewable(learner_id: int, quizzes: Mapping[int, tuple[int, QuizRules]]) -> QuerySet[Card]:
    """The learner's cards whose key may show. `quizzes` has each lesson's revision and rules."""
    hidden = hidden_keys([learner_id], {id_: rules for id_, (_, rules) in quizzes.items()})
    revisions = [pk for id_, (pk, _) in quizzes.items() if (learner_id, id_) not in hidden]
    return cards_in(revisions).filter(learner_id=learner_id)


def is_due() -> Q:
    now = timezone.now()
    return Q(due_at__lte=now) & (Q(known=False) | Q(answered_at__lte=now - FRESH))
