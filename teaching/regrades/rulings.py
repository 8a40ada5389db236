"""Staff's decisions about one question or one answer. Each survives a later regrade."""

from fractions import Fraction
from functools import cached_property
from typing import Any, Self

from django.db import transaction
from django.db.models import QuerySet
from django.template.defaultfilters import truncatechars
from django.utils import timezone

from accounts.models import User
from courses.models import Lesson
from quizzes.dealing import voided_in
from quizzes.kinds import kind_of
from quizzes.kinds.base import Pick
from quizzes.marking import SCORE_FIELDS, accepted_parts, is_void, set_credit, set_score
from quizzes.models import Acceptance, Answer, Attempt, Question
from quizzes.results import store_results
from quizzes.review import replay_answers
from teaching.cohorts import Cohort
from teaching.regrades.applying import lock_quiz
from teaching.regrades.plans import Ruling


def _quoted(text: str) -> str:
    return f"“{truncatechars(text, 80)}”"


class Void(Ruling):
    """A question counts in no attempt of any class or, with `void` False, counts again."""

    def __init__(self, cohort: Cohort, lesson: Lesson, question: Question, *, void: bool) -> None:
        super().__init__(cohort, lesson)
        self.question, self.void = question, void

    def as_data(self) -> dict[str, Any]:
        return {"question": self.question.pk, "void": self.void}

    @classmethod
    def restore(cls, cohort: Cohort, lesson: Lesson, data: dict[str, Any]) -> Self:
        return cls(cohort, lesson, lesson.questions.get(pk=data["question"]), void=data["void"])

    @cached_property
    def before(self) -> set[int]:
        return voided_in(self.lesson.pk)

    def mark(self, answer: Answer, class_id: int | None) -> None:
        own = {self.question.pk}
        answer.voided = is_void(answer, self.before | own if self.void else self.before - own)

    def save(self) -> None:
        Question.objects.filter(pk=self.question.pk).update(voided=self.void)

    @property
    def is_new(self) -> bool:
        return self.void != (self.question.pk in self.before)

    @property
    def note(self) -> str:
        return f"{'Voided' if self.void else 'Counted again'}: {_quoted(self.question.prompt)}"


class Accept(Ruling):
    """A typed answer is right for everyone who gives it or, with `accept` False, no longer."""

    def __init__(
        self, cohort: Cohort, lesson: Lesson, question: Question, pick: Pick, *, accept: bool
    ) -> None:
        super().__init__(cohort, lesson)
        self.question, self.pick, self.accept = question, pick, accept

    def as_data(self) -> dict[str, Any]:
        return {"question": self.question.pk, "pick": list(self.pick), "accept": self.accept}

    @classmethod
    def restore(cls, cohort: Cohort, lesson: Lesson, data: dict[str, Any]) -> Self:
        question = lesson.questions.get(pk=data["question"])
        return cls(cohort, lesson, question, Pick(*data["pick"]), accept=data["accept"])

    @property
    def stored(self) -> QuerySet[Acceptance]:
        """Those that this ruling replaces."""
        same = self.question.acceptances.filter(part=self.pick.part, text=self.pick.text)
        class_ids = self.cohort.class_ids
        return same if class_ids is None else same.filter(course_class__in=class_ids)

    @cached_property
    def made(self) -> list[Acceptance]:
        fields = {"question": self.question, **self.pick._asdict()}
        class_ids = self.cohort.class_ids or [None] if self.accept else []
        return [Acceptance(course_class_id=class_id, **fields) for class_id in class_ids]

    @cached_property
    def afterwards(self) -> list[Acceptance]:
        others = Acceptance.objects.filter(question__lesson=self.lesson).exclude(pk__in=self.stored)
        return [*others, *self.made]

    def mark(self, answer: Answer, class_id: int | None) -> None:
        if self.question.pk not in (answer.version.question_id, answer.question_id):
            return
        # Its other parts may have been accepted in a class that the learner has left.
        meant = set(kind_of(answer.keyed).parts_giving(self.pick, answer.response))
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
        return f"{verb}: {_quoted(self.pick.text)} for {_quoted(self.question.prompt)}"


@transaction.atomic
def override_mark(
    attempt: Attempt, position: int, credit: Fraction | None, reason: str, by: User
) -> None:
    """Set one answer's mark. Without a credit, the key marks it again."""
    lock_quiz(attempt.lesson)
    attempt = Attempt.objects.select_for_update().get(pk=attempt.pk)
    answers = attempt.paper
    [answer] = [each for each in answers if each.position == position]
    last = answer.overrides.last()
    if (credit is None and not answer.overridden) or (
        last and (last.credit, last.reason) == (credit, reason)
    ):
        return  # sent twice
    answer.overrides.create(credit=credit, reason=reason, instructor=by)
    answer.overridden = credit is not None
    answer.credit = credit or Fraction(0)
    set_credit(answer)
    answer.save(update_fields=["credit", "overridden"])
    set_score(attempt, answers)
    attempt.regraded_at = timezone.now()
    attempt.save(update_fields=["regraded_at", *SCORE_FIELDS])
    if attempt.learner_id:
        store_results(attempt.lesson, [attempt.learner_id])
        since = attempt.started_at
        replay_answers([attempt.learner_id], [answer.question_id], trusted_since=since)
