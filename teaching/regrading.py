"""Marking a quiz's attempts again after a ruling by staff: first a plan, then one transaction."""

import json
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from django.db import transaction
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from accounts.models import User
from courses.models import Lesson, Role
from quizzes.marking import SCORE_FIELDS, set_score
from quizzes.models import Answer, Attempt, Correction, QuestionVersion
from quizzes.results import store_results
from quizzes.review import replay_answers
from teaching.cohorts import Cohort
from teaching.models import Regrade, ScoreChange

BATCH = 500
Item = TypeVar("Item")


class Ruling(ABC):
    """A decision of staff about one quiz, for the learners of a cohort."""

    def __init__(self, cohort: Cohort, lesson: Lesson) -> None:
        self.cohort, self.lesson = cohort, lesson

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

    def trusted_since(self) -> datetime:
        """From when on a review has asked with the right key."""
        return timezone.now()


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

    def rows(self, attempts: QuerySet[Attempt]) -> Iterator[list[tuple[Any, ...]]]:
        """For each attempt, its answers: the attempt's id, the answer's, then a case's fields."""
        as_text = [Cast(name, TextField()) for name in ("response", "accepted", "credit")]
        answers = Answer.objects.filter(attempt__in=attempts, version__in=self.versions)
        rows = answers.order_by("attempt", "position").values_list(
            "attempt", "id", "version", "correction", *as_text, "voided", "overridden"
        )
        for _, group in groupby(rows.iterator(), key=lambda row: row[0]):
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


def classes_of_learners(cohort: Cohort) -> dict[int, int | None]:
    members = Role.objects.filter(course=cohort.course, kind=Role.Kind.LEARNER)
    return dict(members.values_list("user", "course_class"))


def plan_regrade(ruling: Ruling) -> Plan:
    """Work out what would change. Saves nothing."""
    plan, cases = Plan(), Cases(ruling.lesson.pk)
    classes = classes_of_learners(ruling.cohort)
    submitted = ruling.cohort.attempts().filter(lesson=ruling.lesson)
    attempts = submitted.select_related("learner").in_bulk()
    effects: dict[Case, tuple[bool, bool]] = {}

    for rows in cases.rows(submitted):
        if (old := attempts.get(rows[0][0])) is None:  # submitted this very moment
            continue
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


def is_worth_applying(ruling: Ruling, plan: Plan) -> bool:
    return bool(plan.changes or plan.shown_anew or ruling.is_new)


def lock_quiz(lesson: Lesson) -> None:
    """Rulings on one quiz take turns, so that the second sees the first one's marks."""
    Lesson.objects.select_for_update(no_key=True).only("id").get(pk=lesson.pk)


@transaction.atomic
def apply_regrade(ruling: Ruling, by: User, reason: str = "") -> int:
    """Return how many attempts changed. Completions stay, and a second run changes nothing."""
    lock_quiz(ruling.lesson)
    # One that is being submitted is then either in the plan, or waits and finds the ruling.
    list(Attempt.objects.open().filter(lesson=ruling.lesson).select_for_update().values("id"))
    plan = plan_regrade(ruling)
    if not is_worth_applying(ruling, plan):
        return 0
    regrade = Regrade.objects.create(
        lesson=ruling.lesson,
        revision=ruling.lesson.live_revision,
        instructor=by,
        note=ruling.note,
        reason=reason,
    )
    ruling.save()
    _save_marks(plan)
    _save_scores(plan)
    for batch in _in_batches(plan.learner_ids):
        store_results(ruling.lesson, batch)
    _replay_reviews(plan, ruling.trusted_since())
    records = (_record(regrade, change.old, change.new) for change in plan.changes)
    ScoreChange.objects.bulk_create(records, batch_size=BATCH)
    return len(plan.changes)


def _save_marks(plan: Plan) -> None:
    by_mark: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    for case, marked in plan.marked.items():
        if marked.changes_points or marked.changes_key:
            new = marked.new
            by_mark[new.credit, new.voided, new.correction, *new.accepted] += plan.answers[case]
    for (credit, voided, correction, *accepted), ids in by_mark.items():
        for batch in _in_batches(ids):
            answers = Answer.objects.filter(pk__in=batch)
            answers.update(credit=credit, voided=voided, correction=correction, accepted=accepted)


def _save_scores(plan: Plan) -> None:
    names, now = [*SCORE_FIELDS, "pass_mark"], timezone.now()
    by_result = defaultdict(list)
    for attempt in [change.new for change in plan.changes] + plan.shown_anew:
        by_result[attrgetter(*names)(attempt)].append(attempt.pk)
    for result, ids in by_result.items():
        fields = dict(zip(names, result, strict=True))
        for batch in _in_batches(ids):
            Attempt.objects.filter(pk__in=batch).update(regraded_at=now, **fields)


def _replay_reviews(plan: Plan, trusted_since: datetime) -> None:
    """Review and readiness become what they would be had the key always been right."""
    questions = {
        marked.new.question_id
        for marked in plan.marked.values()
        if marked.changes_key or marked.old.credit != marked.new.credit
    }
    for batch in _in_batches(plan.learner_ids if questions else []):
        replay_answers(batch, questions, trusted_since=trusted_since)


def _in_batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    for start in range(0, len(items), BATCH):
        yield items[start : start + BATCH]


def _record(regrade: Regrade, old: Attempt, new: Attempt) -> ScoreChange:
    return ScoreChange(
        regrade=regrade,
        attempt=old,
        old_earned=old.earned,
        old_possible=old.possible,
        old_passed=old.passed,
        new_earned=new.earned,
        new_possible=new.possible,
        new_passed=new.passed,
    )
