"""One person's attempts at one quiz, and what they allow."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from markup.document import QuizRules
from quizzes.models import Allowance, Attempt, AttemptQuerySet
from quizzes.releases import needs_release, unreleased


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
    return bool(rules.attempts or rules.minutes) or rules.show_key in ("released", "never")


class Hidden(StrEnum):
    """Why a learner may not see a key. Each completes "The answers are hidden"."""

    UNTAKEN = "until you have taken the quiz"
    UNDER_WAY = "while your attempt is under way"
    UNFINISHED = "until you have passed or used all your attempts"
    UNRELEASED = "until an instructor releases them"
    NEVER = "for good, as the author has chosen"


@dataclass
class History:
    rules: QuizRules
    attempts: list[Attempt] = field(default_factory=list)  # oldest first
    extra_attempts: int = 0
    extra_minutes: int = 0
    unreleased: bool = False

    @property
    def open(self) -> Attempt | None:
        return next((attempt for attempt in self.attempts if not attempt.submitted_at), None)

    @property
    def submitted(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.submitted_at]

    @property
    def counted(self) -> list[Attempt]:
        return [attempt for attempt in self.submitted if attempt.counts]

    @property
    def next_number(self) -> int:
        return self.attempts[-1].number + 1 if self.attempts else 1

    @property
    def left(self) -> int | None:
        """How many more attempts may be submitted, if there is a limit."""
        if not self.rules.attempts:
            return None
        return max(0, self.rules.attempts + self.extra_attempts - len(self.counted))

    @property
    def minutes(self) -> int | None:
        return self.rules.minutes + self.extra_minutes if self.rules.minutes else None

    @property
    def passed(self) -> bool:
        return any(attempt.passed for attempt in self.attempts)

    @property
    def best(self) -> Attempt | None:
        return max(self.counted, key=lambda attempt: attempt.score, default=None)

    @property
    def hidden(self) -> Hidden | None:
        """The one rule for marks, feedback, explanations, review, practice and downloads."""
        if self.rules.show_key == "never":
            return Hidden.NEVER
        if self.open and is_restricted(self.rules):
            return Hidden.UNDER_WAY
        if not self.submitted:
            return Hidden.UNTAKEN
        if self.left and not self.passed:
            return Hidden.UNFINISHED
        return Hidden.UNRELEASED if self.unreleased else None

    @property
    def may_see_key(self) -> bool:
        return self.hidden is None


def _attempts(learner_ids: list[int], lesson_ids: list[int]) -> list[Attempt]:
    attempts = Attempt.objects.filter(learner_id__in=learner_ids, lesson_id__in=lesson_ids)
    return list(attempts.order_by("number"))


def _allowances(learner_ids: list[int], lesson_ids: list[int]) -> list[Allowance]:
    if not lesson_ids:
        return []
    return list(Allowance.objects.filter(learner_id__in=learner_ids, lesson_id__in=lesson_ids))


def read_histories(
    learner_ids: list[int], rules: Mapping[int, QuizRules]
) -> dict[tuple[int, int], History]:
    """Return by (learner, lesson) each history that is not empty. `rules` is by lesson."""
    if not rules:
        return {}
    histories: dict[tuple[int, int], History] = {}

    def history(learner_id: int, lesson_id: int) -> History:
        return histories.setdefault((learner_id, lesson_id), History(rules[lesson_id]))

    for attempt in _attempts(learner_ids, list(rules)):
        history(attempt.learner_id or 0, attempt.lesson_id).attempts.append(attempt)
    for extra in _allowances(learner_ids, [id_ for id_ in rules if is_restricted(rules[id_])]):
        granted = history(extra.learner_id, extra.lesson_id)
        granted.extra_attempts, granted.extra_minutes = extra.attempts, extra.minutes
    finished = [pair for pair, each in histories.items() if each.submitted]
    for pair in unreleased(finished, rules):
        histories[pair].unreleased = True
    return histories


def read_history(taker: Taker, lesson_id: int, rules: QuizRules) -> History:
    if taker.learner_id is None:
        attempts = list(taker.attempts.filter(lesson_id=lesson_id).order_by("number"))
        return History(rules, attempts, unreleased=needs_release(rules))
    histories = read_histories([taker.learner_id], {lesson_id: rules})
    return histories.get((taker.learner_id, lesson_id)) or History(rules)


def hidden_keys(learner_id: int, rules: Mapping[int, QuizRules]) -> dict[int, Hidden]:
    """Of the lessons in `rules`, those that the learner has taken and whose key is hidden."""
    histories = restricted_histories([learner_id], rules).items()
    return {id_: each.hidden for (_, id_), each in histories if each.attempts and each.hidden}


def restricted_histories(
    learner_ids: list[int], rules: Mapping[int, QuizRules]
) -> dict[tuple[int, int], History]:
    return read_histories(learner_ids, {i: rules[i] for i in rules if is_restricted(rules[i])})
