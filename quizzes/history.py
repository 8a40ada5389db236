"""One person's attempts at one quiz, and what they allow."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from courses.cache import per_version
from courses.lookups import look_up
from courses.models import Course, ExtraTime, Window
from courses.schedule.closes import extra_minutes, read_closes
from courses.schedule.windows import has_passed
from markup.document import QuizRules
from quizzes.dealing import Ticket
from quizzes.models import Allowance, Attempt, AttemptQuerySet
from quizzes.releases import needs_release, unreleased


@dataclass(frozen=True)
class Taker:
    """A signed-in learner, or a visitor known by a token in their session."""

    learner_id: int | None
    visitor: str = ""

    @property
    def attempts(self) -> AttemptQuerySet:
        return Attempt.objects.filter(**self._columns) if self._columns else Attempt.objects.none()

    def attempts_at(self, lesson_id: int, *, lock: bool = False) -> list[Attempt]:
        """Oldest first, which is also the order in which every writer locks them."""
        if not self._columns:
            return []
        return look_up(Attempt, **self._columns, lesson_id=lesson_id, order="number", lock=lock)

    def attempt_for(self, ticket: Ticket, *, lock: bool = False) -> Attempt | None:
        attempts = self.attempts_at(ticket.lesson_id, lock=lock)
        return next((each for each in attempts if each.number == ticket.number), None)

    def attempt_shown_by(self, ticket: Ticket) -> Attempt | None:
        """The same, unless another tab began it on other questions."""
        attempt = self.attempt_for(ticket)
        return attempt if attempt and attempt.revision_id == ticket.revision_id else None

    @property
    def _columns(self) -> dict[str, Any]:
        if self.learner_id:
            return {"learner_id": self.learner_id}
        return {"learner_id": None, "visitor": self.visitor} if self.visitor else {}


def is_restricted(rules: QuizRules) -> bool:
    """A restricted quiz needs sign-in, and may keep its key back."""
    return bool(rules.attempts or rules.minutes) or rules.show_key in ("released", "never")


class Hidden(TextChoices):
    """Why a learner may not see a key."""

    UNTAKEN = "untaken", _("The answers are hidden until you have taken the quiz.")
    UNDER_WAY = "under_way", _("The answers are hidden while your attempt is under way.")
    UNFINISHED = (
        "unfinished",
        _("The answers are hidden until you have passed or used all your attempts."),
    )
    UNRELEASED = "unreleased", _("The answers are hidden until an instructor releases them.")
    UNCLOSED = "unclosed", _("The answers are hidden until the quiz has closed for everyone.")
    NEVER = "never", _("The answers are hidden for good, as the author has chosen.")


@dataclass
class History:
    rules: QuizRules
    attempts: list[Attempt] = field(default_factory=list)  # oldest first
    extra_attempts: int = 0
    extra_minutes: int = 0
    extra_percent: int = 0
    closes_at: datetime | None = None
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

    def numbered(self, number: int) -> Attempt | None:
        return next((attempt for attempt in self.attempts if attempt.number == number), None)

    @property
    def left(self) -> int | None:
        """How many more attempts may be submitted, if there is a limit."""
        if not self.rules.attempts:
            return None
        return max(0, self.rules.attempts + self.extra_attempts - len(self.counted))

    @property
    def minutes(self) -> int | None:
        if not (minutes := self.rules.minutes):
            return None
        return minutes + extra_minutes(minutes, self.extra_percent) + self.extra_minutes

    @property
    def closed(self) -> bool:
        return has_passed(self.closes_at)

    @property
    def may_start(self) -> bool:
        return self.left != 0 and not self.closed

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
        if self.left and not (self.passed or self.closed):
            return Hidden.UNFINISHED
        if self.unreleased:
            return Hidden.UNCLOSED if self.closes_at else Hidden.UNRELEASED
        return None

    @property
    def may_see_key(self) -> bool:
        return self.hidden is None


Histories = dict[tuple[int, int], History]  # by learner and lesson


def read_history(
    taker: Taker, lesson_id: int, rules: QuizRules, *, scheduled: bool = True, lock: bool = False
) -> History:
    """Where `is_scheduled` is known to be false, saying so saves looking for times."""
    history = History(rules, taker.attempts_at(lesson_id, lock=lock))
    if taker.learner_id is None:
        history.unreleased = needs_release(rules)
    elif scheduled or is_restricted(rules):
        histories = {(taker.learner_id, lesson_id): history}
        _add_decisions(histories, [taker.learner_id], {lesson_id: rules}, scheduled=scheduled)
    return history


def read_histories(learner_ids: list[int], rules: Mapping[int, QuizRules]) -> Histories:
    """Return each history that is not empty. `rules` is by lesson."""
    histories: Histories = {}
    if rules:
        attempts = Attempt.objects.filter(learner__in=learner_ids, lesson__in=rules)
        for attempt in attempts.order_by("number"):
            pair = attempt.learner_id or 0, attempt.lesson_id
            histories.setdefault(pair, History(rules[attempt.lesson_id])).attempts.append(attempt)
        _add_decisions(histories, learner_ids, rules, scheduled=True)
    return histories


def _add_decisions(
    histories: Histories, learner_ids: list[int], rules: Mapping[int, QuizRules], *, scheduled: bool
) -> None:
    """Fill in what staff have decided: allowances, closes and releases."""

    def history(learner_id: int, lesson_id: int) -> History:
        return histories.setdefault((learner_id, lesson_id), History(rules[lesson_id]))

    restricted = [lesson_id for lesson_id, each in rules.items() if is_restricted(each)]
    for extra in Allowance.objects.filter(learner__in=learner_ids, lesson__in=restricted):
        granted = history(extra.learner_id, extra.lesson_id)
        granted.extra_attempts, granted.extra_minutes = extra.attempts, extra.minutes
    if scheduled:
        windows = Window.objects.filter(lesson__in=list(rules))
        for pair, closes_at in read_closes(learner_ids, windows).items():
            history(*pair).closes_at = closes_at
        timed = [lesson_id for lesson_id, each in rules.items() if each.minutes]
        extras = ExtraTime.objects.filter(learner__in=learner_ids, course__lessons__in=timed)
        for who, lesson_id, percent in extras.values_list("learner", "course__lessons", "percent"):
            history(who, lesson_id).extra_percent = percent
    finished = [pair for pair, each in histories.items() if each.submitted]
    for pair in unreleased(finished, rules, scheduled=scheduled):
        histories[pair].unreleased = True


def hidden_keys(learner_id: int, rules: Mapping[int, QuizRules]) -> dict[int, Hidden]:
    """Of the lessons in `rules`, those that the learner has taken and whose key is hidden."""
    histories = restricted_histories([learner_id], rules).items()
    return {id_: each.hidden for (_, id_), each in histories if each.attempts and each.hidden}


def restricted_histories(learner_ids: list[int], rules: Mapping[int, QuizRules]) -> Histories:
    return read_histories(learner_ids, {i: rules[i] for i in rules if is_restricted(rules[i])})


@per_version
def restricted_quizzes(course: Course) -> dict[int, QuizRules]:
    """The rules of the published quizzes that limit attempts or time, or hold their key back."""
    quizzes = course.lessons.live().filter(published__question_count__gt=0)
    rules = {id_: QuizRules(**quiz) for id_, quiz in quizzes.values_list("id", "published__quiz")}
    return {id_: each for id_, each in rules.items() if is_restricted(each)}
