"""What staff can decide about a quiz's questions. Each ruling survives a later regrade."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.template.defaultfilters import truncatechars

from courses.models import Lesson
from quizzes.dealing import voided_in
from quizzes.kinds import kind_of
from quizzes.kinds.base import Pick
from quizzes.marking import accepted_parts, is_void, set_credit
from quizzes.models import Acceptance, Answer, Attempt, AttemptQuerySet, Question
from teaching.cohorts import Cohort
from teaching.models import Regrade


@dataclass
class Ruling(ABC):
    """A decision about one quiz, for the learners of a cohort. A subclass's own fields are JSON."""

    cohort: Cohort
    lesson: Lesson
    # Each learner's class as a ruling for some classes was stored. It reaches those who leave.
    class_of: dict[int, int] = field(default_factory=dict, kw_only=True)

    @abstractmethod
    def mark(self, answer: Answer, class_id: int | None) -> None:
        """Change an unsaved answer, which stands for all that are like it."""

    @abstractmethod
    def save(self) -> None:
        """Store the ruling, so that it reaches the attempts still to come. Twice is harmless."""

    @property
    @abstractmethod
    def is_new(self) -> bool:
        """Whether it is worth saving even if no submitted attempt changes."""

    @property
    @abstractmethod
    def note(self) -> str:
        """For the record."""

    def pass_mark_for(self, attempt: Attempt) -> float:
        return attempt.pass_mark

    def trusted_since(self, regrade: Regrade) -> datetime:
        """From when on a review has asked with the right key."""
        return regrade.created_at

    def attempts(self, learner_ids: list[int] | None = None) -> AttemptQuerySet:
        """All that it reaches, open or submitted. The quiz may be published anew meanwhile."""
        so_far = Attempt.objects.filter(lesson=self.lesson, revision__lte=self.lesson.live_revision)
        return so_far.filter(learner__in=learner_ids) if learner_ids else self.cohort.own(so_far)

    @cached_property
    def submitted_ids(self) -> list[int]:
        """The latest first. To sort them, SQLite would read all of the quiz's attempts."""
        return sorted(self.attempts().submitted().values_list("pk", flat=True), reverse=True)

    def as_data(self) -> dict[str, Any]:
        """JSON, from which `applying.restore` makes the ruling again."""
        own = [each.name for each in fields(self) if each not in fields(Ruling)]
        class_ids = self.cohort.class_ids
        return {
            "kind": type(self).__name__,
            "classes": None if class_ids is None else sorted(class_ids),
            "fields": {name: getattr(self, name) for name in own},
        }


@dataclass
class Void(Ruling):
    """A question counts in no attempt of any class or, with `void` False, counts again."""

    question_id: int
    void: bool

    @cached_property
    def before(self) -> set[int]:
        return voided_in(self.lesson.pk)

    def mark(self, answer: Answer, class_id: int | None) -> None:
        own = {self.question_id}
        answer.voided = is_void(answer, self.before | own if self.void else self.before - own)

    def save(self) -> None:
        Question.objects.filter(pk=self.question_id).update(voided=self.void)

    @property
    def is_new(self) -> bool:
        return self.void != (self.question_id in self.before)

    @property
    def note(self) -> str:
        return f"{'Voided' if self.void else 'Counted again'}: {_prompt(self.question_id)}"


@dataclass
class Accept(Ruling):
    """A typed answer is right for everyone who gives it or, with `accept` False, no longer."""

    question_id: int
    part: int
    text: str
    accept: bool

    @property
    def stored(self) -> QuerySet[Acceptance]:
        """Those that this ruling replaces."""
        same = Acceptance.objects.filter(question=self.question_id, part=self.part, text=self.text)
        class_ids = self.cohort.class_ids
        return same if class_ids is None else same.filter(course_class__in=class_ids)

    @cached_property
    def made(self) -> list[Acceptance]:
        if not self.accept:
            return []
        class_ids = [None] if self.cohort.class_ids is None else self.cohort.class_ids
        answer = {"question_id": self.question_id, "part": self.part, "text": self.text}
        return [Acceptance(course_class_id=class_id, **answer) for class_id in class_ids]

    @cached_property
    def afterwards(self) -> list[Acceptance]:
        others = Acceptance.objects.filter(question__lesson=self.lesson).exclude(pk__in=self.stored)
        return [*others, *self.made]

    def mark(self, answer: Answer, class_id: int | None) -> None:
        if self.question_id not in (answer.version.question_id, answer.question_id):
            return
        # Its other parts may have been accepted in a class that the learner has left.
        meant = set(kind_of(answer.keyed).parts_giving(Pick(self.part, self.text), answer.response))
        own = [each for each in self.afterwards if each.course_class_id in (None, class_id)]
        now = meant.intersection(accepted_parts(answer, own))
        if (parts := sorted(set(answer.accepted) - meant | now)) != answer.accepted:
            answer.accepted = parts
            set_credit(answer)

    def save(self) -> None:
        self.stored.delete()
        Acceptance.objects.bulk_create(self.made)

    @property
    def is_new(self) -> bool:
        before = set(self.stored.values_list("course_class", flat=True))
        return before != {each.course_class_id for each in self.made}

    @property
    def note(self) -> str:
        verb = "Accepted" if self.accept else "No longer accepted"
        return f"{verb}: “{truncatechars(self.text, 80)}” for {_prompt(self.question_id)}"


def _prompt(question_id: int) -> str:
    return f"“{truncatechars(Question.objects.get(pk=question_id).prompt, 80)}”"
