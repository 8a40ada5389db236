"""One person's attempts at one quiz, and what they allow."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from markup.document import QuizRules
from quizzes.models import Allowance, Attempt, AttemptQuerySet


@dataclass(frozen=True)
class Taker:
    """A signed-in learner, or a visitor known by a token in their session."""

    learner_id: int | None
    visitor: str = ""

    @property
    def attempts(self) -> AttemptQuerySet:
        if self.learner_id:
            return Attempt.objects.filter(learner_id=self.learner_id)
        if self.visitor:
            return Attempt.objects.filter(learner=None, visitor=self.visitor)
        return Attempt.objects.none()


def is_restricted(rules: QuizRules) -> bool:
    """A restricted quiz needs sign-in, and may keep its key back."""
    return bool(rules.attempts or rules.minutes)


@dataclass
class History:
    rules: QuizRules
    attempts: list[Attempt] = field(default_factory=list)  # oldest first
    extra_attempts: int = 0
    extra_minutes: int = 0

    @property
    def open(self) -> Attempt | None:
        return next((attempt for attempt in self.attempts if not attempt.submitted_at), None)

    @property
    def submitted(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.submitted_at]

    @property
    def next_number(self) -> int:
        return self.attempts[-1].number + 1 if self.attempts else 1

    @property
    def left(self) -> int | None:
        """How many more attempts may be submitted, if there is a limit."""
        if not self.rules.attempts:
            return None
        return max(0, self.rules.attempts + self.extra_attempts - len(self.submitted))

    @property
    def minutes(self) -> int | None:
        return self.rules.minutes + self.extra_minutes if self.rules.minutes else None

    @property
    def passed(self) -> bool:
        return any(attempt.passed for attempt in self.attempts)

    @property
    def best(self) -> Attempt | None:
        return max(self.submitted, key=lambda attempt: attempt.score, default=None)

    @property
    def may_see_key(self) -> bool:
        """The one rule for marks, feedback, explanations, review, practice and downloads."""
        if not self.submitted or (self.open and is_restricted(self.rules)):
            return False
        return self.passed or not self.left


def read_history(taker: Taker, lesson_id: int, rules: QuizRules) -> History:
    history = History(rules, list(taker.attempts.filter(lesson_id=lesson_id).order_by("number")))
    if taker.learner_id and is_restricted(rules):
        for extra in Allowance.objects.filter(learner_id=taker.learner_id, lesson_id=lesson_id):
            history.extra_attempts, history.extra_minutes = extra.attempts, extra.minutes
    return history


def hidden_keys(
    learner_ids: Collection[int], rules: Mapping[int, QuizRules]
) -> set[tuple[int, int]]:
    """Of the lessons in `rules`, the (learner, lesson) pairs with attempts but no key to show."""
    restricted = [lesson_id for lesson_id in rules if is_restricted(rules[lesson_id])]
    if not restricted:
        return set()
    among = {"learner_id__in": learner_ids, "lesson_id__in": restricted}
    attempts = defaultdict(list)
    for attempt in Attempt.objects.filter(**among).order_by("number"):
        attempts[attempt.learner_id or 0, attempt.lesson_id].append(attempt)
    if not attempts:
        return set()
    extra = {(a.learner_id, a.lesson_id): a.attempts for a in Allowance.objects.filter(**among)}
    return {
        pair
        for pair, own in attempts.items()
        if not History(rules[pair[1]], own, extra.get(pair, 0)).may_see_key
    }
