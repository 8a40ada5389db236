"""One person's attempts at one quiz, and what they allow."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from django.db.models import QuerySet

from courses.prepared import prepared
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


@prepared
def _attempts(learner_ids: list[int], lesson_ids: list[int]) -> QuerySet[Attempt]:
    attempts = Attempt.objects.filter(learner_id__in=learner_ids, lesson_id__in=lesson_ids)
    return attempts.order_by("number")


@prepared
def _allowances(learner_ids: list[int], lesson_ids: list[int]) -> QuerySet[Allowance]:
    return Allowance.objects.filter(learner_id__in=learner_ids, lesson_id__in=lesson_ids)


def read_histories(
    learner_ids: list[int], rules: Mapping[int, QuizRules]
) -> dict[tuple[int, int], History]:
    """Return by (learner, lesson) each history that is not empty. `rules` is by lesson."""
    histories: dict[tuple[int, int], History] = {}

    def history(learner_id: int, lesson_id: int) -> History:
        return histories.setdefault((learner_id, lesson_id), History(rules[lesson_id]))

    for attempt in _attempts(learner_ids, list(rules)):
        history(attempt.learner_id or 0, attempt.lesson_id).attempts.append(attempt)
    for extra in _allowances(learner_ids, [id_ for id_ in rules if is_restricted(rules[id_])]):
        granted = history(extra.learner_id, extra.lesson_id)
        granted.extra_attempts, granted.extra_minutes = extra.attempts, extra.minutes
    return histories


def read_history(taker: Taker, lesson_id: int, rules: QuizRules) -> History:
    if taker.learner_id is None:
        return History(rules, list(taker.attempts.filter(lesson_id=lesson_id).order_by("number")))
    histories = read_histories([taker.learner_id], {lesson_id: rules})
    return histories.get((taker.learner_id, lesson_id)) or History(rules)


def hidden_keys(learner_ids: list[int], rules: Mapping[int, QuizRules]) -> set[tuple[int, int]]:
    """Of the lessons in `rules`, the (learner, lesson) pairs with attempts but no key to show."""
    histories = restricted_histories(learner_ids, rules)
    return {pair for pair, history in histories.items() if not history.may_see_key}


def restricted_histories(
    learner_ids: list[int], rules: Mapping[int, QuizRules]
) -> dict[tuple[int, int], History]:
    return read_histories(learner_ids, {i: rules[i] for i in rules if is_restricted(rules[i])})
