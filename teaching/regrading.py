"""Marking a quiz's attempts again by its published key: first a plan, then one transaction."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from accounts.models import User
from courses.models import Lesson
from quizzes.attempts import pass_mark_of
from quizzes.grading import set_score
from quizzes.models import Answer, Attempt, Card, QuestionVersion
from teaching.cohorts import Cohort
from teaching.keys import Unmappable, key_texts, mark_again
from teaching.models import Regrade, ScoreChange

BATCH = 500


@dataclass
class Change:
    old: Attempt
    new: Attempt


@dataclass
class Plan:
    pass_mark: float
    changes: list[Change] = field(default_factory=list)
    # The ids of the answers that become (right, voided).
    marks: dict[tuple[bool, bool], list[int]] = field(default_factory=lambda: defaultdict(list))
    # How many answers keep their mark, by the question's prompt and the reason.
    unmapped: Counter[tuple[str, str]] = field(default_factory=Counter)
    # The published versions whose key differs from one that was answered, with that older one.
    new_keys: dict[QuestionVersion, QuestionVersion] = field(default_factory=dict)


class Marker:
    """Marks answers by a lesson's published questions, each distinct answer once."""

    def __init__(self, lesson: Lesson, void: Collection[int], plan: Plan) -> None:
        self.versions = QuestionVersion.objects.filter(question__lesson=lesson).in_bulk()
        published = [v for v in self.versions.values() if v.revision_id == lesson.published_id]
        self.current = {version.question_id: version for version in published}
        self.void, self.plan = void, plan
        self.known: dict[object, tuple[Answer, str]] = {}

    def mark(self, version_id: int, picked: list[int | str], right: bool, voided: bool) -> Answer:
        shown, case = self.versions[version_id], (version_id, right, voided, *picked)
        if case not in self.known:
            self.known[case] = self._mark(shown, picked, right, voided)
        answer, trouble = self.known[case]
        if trouble:
            self.plan.unmapped[shown.content.prompt, trouble] += 1
        return answer

    def _mark(
        self, shown: QuestionVersion, picked: list[int | str], right: bool, voided: bool
    ) -> tuple[Answer, str]:
        current = self.current.get(shown.question_id)
        if current is None:
            return Answer(right=right, voided=voided), "the question is no longer in the lesson"
        voided = shown.question_id in self.void
        try:
            now_right = mark_again(picked, shown.content, current.content)
        except Unmappable as trouble:
            return Answer(right=right, voided=voided), "" if voided else str(trouble)
        if now_right != right and key_texts(shown.content) != key_texts(current.content):
            self.plan.new_keys[current] = shown
        return Answer(right=now_right, voided=voided), ""


def plan_regrade(cohort: Cohort, lesson: Lesson, void: Collection[int]) -> Plan:
    """Work out what would change, with the questions in `void` left uncounted. Saves nothing."""
    plan = Plan(pass_mark_of(lesson))
    marker = Marker(lesson, void, plan)
    submitted = cohort.attempts().filter(lesson=lesson)
    attempts = {attempt.pk: attempt for attempt in submitted.select_related("learner")}
    answers = Answer.objects.filter(attempt__in=submitted, version_id__in=marker.versions)
    rows = answers.values_list("attempt_id", "id", "version_id", "picked", "right", "voided")

    for attempt_id, group in groupby(rows.order_by("attempt_id").iterator(), itemgetter(0)):
        if (old := attempts.get(attempt_id)) is None:
            continue
        marked, differs = [], False
        for _, answer_id, version_id, picked, right, voided in group:
            answer = marker.mark(version_id, picked, right, voided)
            marked.append(answer)
            if (answer.right, answer.voided) != (right, voided):
                plan.marks[answer.right, answer.voided].append(answer_id)
                differs = True
        new = Attempt(pk=attempt_id, pass_mark=plan.pass_mark)
        set_score(new, marked)
        if differs or new.passed != old.passed:
            plan.changes.append(Change(old, new))
    return plan


@transaction.atomic
def apply_regrade(cohort: Cohort, lesson: Lesson, void: Collection[int], by: User) -> int:
    """Return how many attempts changed. Completions stay, and a second run changes nothing."""
    # Two regrades of one quiz take turns, so that the second sees the first one's scores.
    Lesson.objects.select_for_update(no_key=True).only("id").get(pk=lesson.pk)
    plan = plan_regrade(cohort, lesson, void)
    versions = list(lesson.live_revision.question_versions.select_related("question"))
    switched = [v.question for v in versions if v.question.voided != (v.question_id in void)]
    if not plan.changes and not switched:
        return 0

    for question in switched:
        question.voided = question.pk in void
        question.save(update_fields=["voided"])
    _save_marks(plan)
    _save_scores(plan)

    regrade = Regrade.objects.create(
        lesson=lesson,
        revision=lesson.live_revision,
        instructor=by,
        voided=sorted(v.position + 1 for v in versions if v.question_id in void),
    )
    ScoreChange.objects.bulk_create(
        (_record(regrade, change.old, change.new) for change in plan.changes), batch_size=BATCH
    )
    return len(plan.changes)


def _save_marks(plan: Plan) -> None:
    for (right, voided), ids in plan.marks.items():
        for answers in _in_batches(Answer, ids):
            # Readiness follows, unless the learner has answered the question again since.
            cards = answers.exclude(right=right).filter(
                attempt__learner__cards__question=F("version__question"),
                attempt__learner__cards__answered_at=F("attempt__submitted_at"),
            )
            due = {} if right else {"due_at": F("answered_at")}
            Card.objects.filter(pk__in=cards.values("attempt__learner__cards")).update(
                known=right, **due
            )
            answers.update(right=right, voided=voided)


def _save_scores(plan: Plan) -> None:
    by_result = defaultdict(list)
    for new in (change.new for change in plan.changes):
        by_result[new.right, new.total, new.passed].append(new.pk)
    common = {"pass_mark": plan.pass_mark, "regraded_at": timezone.now()}
    for (right, total, passed), ids in by_result.items():
        for attempts in _in_batches(Attempt, ids):
            attempts.update(right=right, total=total, passed=passed, **common)


def _in_batches(model: type[Answer | Attempt], ids: list[int]) -> Iterator[QuerySet[Any]]:
    for start in range(0, len(ids), BATCH):
        yield model.objects.filter(pk__in=ids[start : start + BATCH])


def _record(regrade: Regrade, old: Attempt, new: Attempt) -> ScoreChange:
    return ScoreChange(
        regrade=regrade,
        attempt=old,
        old_right=old.right,
        old_total=old.total,
        old_passed=old.passed,
        new_right=new.right,
        new_total=new.total,
        new_passed=new.passed,
    )
