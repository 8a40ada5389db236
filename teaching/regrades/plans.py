"""Working out what a ruling by staff changes in a quiz's attempts. Nothing is written here."""

import json
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from itertools import groupby, islice
from operator import attrgetter
from typing import Any, NamedTuple, Self

from django.db.models import TextField
from django.db.models.functions import Cast

from courses.models import Lesson, Role
from quizzes.marking import pass_mark_of, set_score
from quizzes.models import Answer, Attempt, AttemptQuerySet, Correction, QuestionVersion
from teaching.cohorts import Cohort
from teaching.models import Regrade

PLANNED_AT_ONCE = 2000  # attempts


class Ruling(ABC):
    """A decision of staff about one quiz, for the learners of a cohort."""

    def __init__(self, cohort: Cohort, lesson: Lesson) -> None:
        self.cohort, self.lesson = cohort, lesson

    @abstractmethod
    def as_data(self) -> dict[str, Any]:
        """JSON, from which `restore` makes the ruling again in a job."""

    @classmethod
    @abstractmethod
    def restore(cls, cohort: Cohort, lesson: Lesson, data: dict[str, Any]) -> Self: ...

    @abstractmethod
    def mark(self, answer: Answer, class_id: int | None) -> None:
        """Change an unsaved answer, which stands for all that are like it."""

    @abstractmethod
    def save(self) -> None:
        """Store the ruling itself, so that it reaches the attempts still to come."""

    @property
    @abstractmethod
    def is_new(self) -> bool:
        """Whether it is worth saving even if no submitted attempt changes."""

    @property
    @abstractmethod
    def note(self) -> str:
        """For the record."""

    def pass_mark(self, attempt: Attempt) -> float:
        return attempt.pass_mark

    def trusted_since(self, regrade: Regrade) -> datetime:
        """From when on a review has asked with the right key."""
        return regrade.created_at

    def attempts(self) -> AttemptQuerySet:
        """All that it reaches, open or submitted."""
        return self.cohort.own(self._so_far())

    def of_learners(self, ids: Collection[int]) -> AttemptQuerySet:
        return self._so_far().filter(learner__in=ids)

    def _so_far(self) -> AttemptQuerySet:
        """The quiz may be published anew while a regrade runs."""
        return Attempt.objects.filter(lesson=self.lesson, revision__lte=self.lesson.live_revision)


class Case(NamedTuple):
    """All that an answer's mark depends on. Many answers share one, so each is marked once."""

    class_id: int | None
    version_id: int
    correction_id: int | None
    response: str
    accepted: str
    credit: str
    voided: bool
    overridden: bool


class Marked(NamedTuple):
    old: Answer
    new: Answer

    @property
    def changes_points(self) -> bool:
        points = attrgetter("credit", "voided", "worth")
        return points(self.old) != points(self.new)

    @property
    def changes_key(self) -> bool:
        return self.old.correction is not self.new.correction or (
            self.old.accepted != self.new.accepted
        )


class Change(NamedTuple):
    old: Attempt
    new: Attempt


@dataclass
class Plan:
    marked: dict[Case, Marked] = field(default_factory=dict)
    answers: dict[Case, list[int]] = field(default_factory=lambda: defaultdict(list))
    changes: list[Change] = field(default_factory=list)  # of a mark or a result
    shown_anew: list[Attempt] = field(default_factory=list)  # with another key, to no effect

    @property
    def learner_ids(self) -> list[int]:
        attempts = [change.old for change in self.changes] + self.shown_anew
        return sorted({attempt.learner_id for attempt in attempts if attempt.learner_id})

    def count(self, case: Case) -> int:
        return len(self.answers[case])


class Cases:
    """Reads a quiz's answers as cases, and makes an unsaved answer of each."""

    def __init__(self, lesson_id: int) -> None:
        made = QuestionVersion.objects.filter(question__lesson=lesson_id)
        self.versions = made.select_related("question").in_bulk()
        self.corrections = Correction.objects.filter(shown__question__lesson=lesson_id).in_bulk()
        for correction in self.corrections.values():
            correction.source = self.versions[correction.source_id]

    def rows(self, attempts: Collection[int] | AttemptQuerySet) -> Iterator[list[tuple[Any, ...]]]:
        """For each attempt, its answers: the attempt's id, the answer's, then a case's fields."""
        as_text = [Cast(name, TextField()) for name in ("response", "accepted", "credit")]
        answers = Answer.objects.filter(attempt__in=attempts)
        rows = answers.order_by("attempt", "position").values_list(
            "attempt", "id", "version", "correction", *as_text, "voided", "overridden"
        )
        known = (row for row in rows.iterator() if row[2] in self.versions)
        for _, group in groupby(known, key=lambda row: row[0]):
            yield list(group)

    def answer(self, case: Case) -> Answer:
        return Answer(
            version=self.versions[case.version_id],
            correction=self.corrections.get(case.correction_id),
            response=json.loads(case.response),
            accepted=json.loads(case.accepted),
            credit=Fraction(case.credit),
            voided=case.voided,
            overridden=case.overridden,
        )


def plan_regrade(ruling: Ruling, submitted: Sequence[Attempt], cases: Cases) -> Plan:
    plan, attempts = Plan(), {attempt.pk: attempt for attempt in submitted}
    members = Role.objects.filter(course=ruling.cohort.course, kind=Role.Kind.LEARNER)
    members = members.filter(user__in={attempt.learner_id for attempt in submitted})
    classes = dict(members.values_list("user", "course_class"))
    effects: dict[Case, tuple[bool, bool]] = {}

    for rows in cases.rows(attempts):
        old = attempts[rows[0][0]]
        own = []
        for _, answer_id, *fields in rows:
            case = Case(classes.get(old.learner_id or 0), *fields)
            if case not in plan.marked:
                marked = plan.marked[case] = Marked(cases.answer(case), cases.answer(case))
                ruling.mark(marked.new, case.class_id)
                effects[case] = marked.changes_points, marked.changes_key
            plan.answers[case].append(answer_id)
            own.append(case)
        new = Attempt(pk=old.pk, pass_mark=ruling.pass_mark(old))
        set_score(new, (plan.marked[case].new for case in own))
        if new.passed != old.passed or any(effects[case][0] for case in own):
            plan.changes.append(Change(old, new))
        elif any(effects[case][1] for case in own):
            plan.shown_anew.append(old)
    return plan


def plan_latest(ruling: Ruling) -> Plan:
    """For a preview, which must not take longer the more learners there are."""
    latest = ruling.attempts().submitted().select_related("learner").order_by("-pk")
    attempts = list(latest[:PLANNED_AT_ONCE])
    return plan_regrade(ruling, attempts, Cases(ruling.lesson.pk))


def has_any_effect(ruling: Ruling) -> bool:
    if ruling.is_new:
        return True
    cases, ids = Cases(ruling.lesson.pk), ruling.attempts().submitted().values_list("pk", flat=True)
    remaining = iter(list(ids))
    while batch := list(islice(remaining, PLANNED_AT_ONCE)):
        if plan_regrade(ruling, list(Attempt.objects.filter(pk__in=batch)), cases).learner_ids:
            return True
    return False


def basis_of(lesson: Lesson) -> str:
    """A preview names what it was made from, so that nothing else is applied."""
    return f"{lesson.published_id} {pass_mark_of(lesson)}"
