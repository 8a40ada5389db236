"""Working out what a ruling changes in a quiz's attempts. Nothing is written here."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from django.db.models import TextField
from django.db.models.functions import Cast

from courses.models import Lesson, Role
from quizzes.marking import pass_mark_of, set_score
from quizzes.models import Answer, Attempt, Correction, QuestionVersion
from teaching.regrades.rulings import Ruling

PLANNED_AT_ONCE = 2000  # attempts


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


class Cases:
    """Reads a quiz's answers as cases, and makes an unsaved answer of each."""

    def __init__(self, lesson_id: int) -> None:
        made = QuestionVersion.objects.filter(question__lesson=lesson_id)
        self.versions = made.select_related("question").in_bulk()
        self.corrections = Correction.objects.filter(shown__question__lesson=lesson_id).in_bulk()
        for correction in self.corrections.values():
            correction.source = self.versions[correction.source_id]

    def read(self, classes: Mapping[int, int | None]) -> Iterator[tuple[int, dict[int, Case]]]:
        """Given a class for each attempt's id, yield that id and the cases by their answer's id."""
        as_text = [Cast(name, TextField()) for name in ("response", "accepted", "credit")]
        answers = Answer.objects.filter(attempt__in=classes).order_by("attempt", "position")
        rows = answers.values_list(
            "attempt", "id", "version", "correction", *as_text, "voided", "overridden"
        )
        for attempt_id, own in groupby(rows.iterator(), key=itemgetter(0)):
            cases = {id_: Case(classes[attempt_id], *facts) for _, id_, *facts in own}
            # The quiz may have been published, and taken, since the versions were read.
            if all(case.version_id in self.versions for case in cases.values()):
                yield attempt_id, cases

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


@dataclass(eq=False)
class Marked:
    """The answers of one case, before and after the ruling."""

    old: Answer
    new: Answer
    answer_ids: list[int] = field(default_factory=list)

    @cached_property
    def changes_points(self) -> bool:
        points = attrgetter("credit", "voided", "worth")
        return points(self.old) != points(self.new)

    @cached_property
    def changes_key(self) -> bool:
        corrected = self.old.correction is not self.new.correction
        return corrected or self.old.accepted != self.new.accepted


class Change(NamedTuple):
    old: Attempt
    new: Attempt  # only a score, which attempts that are alike share


@dataclass
class Plan:
    marked: dict[Case, Marked] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)  # of a mark or a result
    shown_anew: list[Change] = field(default_factory=list)  # with another key, to no effect

    @cached_property
    def learner_ids(self) -> list[int]:
        return sorted({old.learner_id or 0 for old, _ in self.changes + self.shown_anew})


def plan_regrade(ruling: Ruling, submitted: Iterable[Attempt], cases: Cases) -> Plan:
    plan, attempts = Plan(), {attempt.pk: attempt for attempt in submitted}
    members = Role.objects.filter(course=ruling.cohort.course, kind=Role.Kind.LEARNER)
    members = members.filter(user__in={attempt.learner_id for attempt in attempts.values()})
    class_of = dict(members.values_list("user", "course_class")) | ruling.class_of
    classes = {id_: class_of.get(attempt.learner_id or 0) for id_, attempt in attempts.items()}
    scores: dict[tuple[object, ...], Attempt] = {}

    for attempt_id, own_cases in cases.read(classes):
        old, answers = attempts[attempt_id], []
        for answer_id, case in own_cases.items():
            if (marked := plan.marked.get(case)) is None:
                marked = plan.marked[case] = Marked(cases.answer(case), cases.answer(case))
                ruling.mark(marked.new, case.class_id)
            marked.answer_ids.append(answer_id)
            answers.append(marked)
        pass_mark = ruling.pass_mark_for(old)
        if (new := scores.get((pass_mark, *answers))) is None:
            new = scores[pass_mark, *answers] = Attempt(pass_mark=pass_mark)
            set_score(new, (marked.new for marked in answers))
        if new.passed != old.passed or any(marked.changes_points for marked in answers):
            plan.changes.append(Change(old, new))
        elif any(marked.changes_key for marked in answers):
            plan.shown_anew.append(Change(old, new))
    return plan


def plans_for(ruling: Ruling) -> Iterator[Plan]:
    """The latest attempts first, so that a preview need read only one plan."""
    cases, ids = Cases(ruling.lesson.pk), ruling.submitted_ids
    for start in range(0, len(ids), PLANNED_AT_ONCE):
        attempts = Attempt.objects.filter(pk__in=ids[start : start + PLANNED_AT_ONCE])
        yield plan_regrade(ruling, attempts.only("learner", "pass_mark", "passed"), cases)


def basis_of(lesson: Lesson) -> str:
    """A preview names what it was made from, so that nothing else is applied."""
    return f"{lesson.published_id} {pass_mark_of(lesson)}"
