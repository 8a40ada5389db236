"""Storing new marks: one that staff set, or all that a ruling changes, a few learners at a time.

The ruling itself is stored first, so every attempt that is submitted from then on follows it.
From that moment the regrade is unfinished, until some job has brought every attempt under it.
"""

from collections import defaultdict
from datetime import datetime
from fractions import Fraction
from operator import attrgetter
from typing import Any

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from courses.models import Lesson
from courses.pacing import Pace, Tally
from quizzes.marking import SCORE_FIELDS, set_credit, set_score
from quizzes.models import Answer, Attempt
from quizzes.results import store_results
from quizzes.review import replay_answers
from teaching.cohorts import Cohort
from teaching.models import Regrade, ScoreChange
from teaching.regrades.corrected_keys import CorrectKeys
from teaching.regrades.plans import Cases, Plan, plan_regrade
from teaching.regrades.rulings import Accept, Ruling, Void

RULINGS = {kind.__name__: kind for kind in (CorrectKeys, Void, Accept)}


def restore(lesson: Lesson, data: dict[str, Any]) -> Ruling:
    """Undo `Ruling.as_data`, for those of its classes that are left."""
    class_ids, class_of = data["classes"], {}
    if class_ids is not None:
        class_ids = lesson.course.classes.filter(pk__in=class_ids).values_list("pk", flat=True)
        class_of = {user: id_ for user, id_ in data.get("members", []) if id_ in class_ids}
    cohort = Cohort.of(lesson.course, class_ids)
    return RULINGS[data["kind"]](cohort, lesson, class_of=class_of, **data["fields"])


def lock_quiz(lesson: Lesson) -> None:
    """Staff who change a quiz's marks take turns, so that the second sees the first one's."""
    Lesson.objects.select_for_update(no_key=True).only("id").get(pk=lesson.pk)


def store_ruling(ruling: Ruling, by: User | None, reason: str) -> Regrade:
    """Call it in a transaction that holds `lock_rulings`."""
    ruling.save()
    pending = ruling.as_data()
    if ruling.cohort.class_ids is not None:
        members = ruling.cohort.members().filter(user__in=ruling.attempts().values("learner"))
        pending["members"] = list(members.values_list("user", "course_class"))
    return Regrade.objects.create(
        lesson=ruling.lesson,
        revision=ruling.lesson.live_revision,
        instructor=by,
        note=ruling.note,
        reason=reason,
        pending=pending,
    )


def finish_regrades(lesson_id: int, tally: Tally) -> None:
    """Oldest first. Whoever calls it holds the quiz's job, and needs no rights."""
    for regrade in Regrade.objects.unfinished().filter(lesson=lesson_id).order_by("pk"):
        regrade.lesson.published = regrade.revision
        ruling = restore(regrade.lesson, regrade.pending or {})
        with transaction.atomic():
            ruling.save()  # for a class that was made since it was cut off
        _rescore(ruling, regrade, tally)
        regrade.pending = None
        regrade.save(update_fields=["pending"])


def _rescore(ruling: Ruling, regrade: Regrade, tally: Tally) -> None:
    """Bring every attempt under a stored ruling. Completions stay. A second run is harmless."""
    cases, pace = Cases(ruling.lesson.pk), Pace(least=5)
    learner_ids = sorted({*ruling.class_of, *ruling.attempts().values_list("learner", flat=True)})
    done = 0
    for batch in pace.batches(learner_ids):
        tally(done, len(learner_ids))
        with pace.writing():
            _rescore_learners(ruling, regrade, cases, batch)
        done += len(batch)


def _rescore_learners(ruling: Ruling, regrade: Regrade, cases: Cases, ids: list[int]) -> None:
    lock_quiz(ruling.lesson)
    # Open ones too: one that is being submitted may have read the rulings before this one.
    own = ruling.attempts(ids).locked()
    plan = plan_regrade(ruling, [attempt for attempt in own if attempt.submitted_at], cases)
    if not plan.learner_ids:
        return
    _save_marks(plan)
    _save_scores(plan)
    store_results(ruling.lesson, plan.learner_ids)
    _replay_reviews(plan, ruling.trusted_since(regrade))
    ScoreChange.objects.bulk_create(_record(regrade, *change) for change in plan.changes)


def _save_marks(plan: Plan) -> None:
    by_mark: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    for marked in plan.marked.values():
        if marked.changes_points or marked.changes_key:
            new = marked.new
            by_mark[new.credit, new.voided, new.correction, *new.accepted] += marked.answer_ids
    for (credit, voided, correction, *accepted), ids in by_mark.items():
        answers = Answer.objects.filter(pk__in=ids)
        answers.update(credit=credit, voided=voided, correction=correction, accepted=accepted)


def _save_scores(plan: Plan) -> None:
    names, now = [*SCORE_FIELDS, "pass_mark"], timezone.now()
    by_result = defaultdict(list)
    for old, new in plan.changes + plan.shown_anew:
        by_result[attrgetter(*names)(new)].append(old.pk)
    for result, ids in by_result.items():
        fields = dict(zip(names, result, strict=True))
        Attempt.objects.filter(pk__in=ids).update(regraded_at=now, **fields)


def _replay_reviews(plan: Plan, trusted_since: datetime) -> None:
    """Review and readiness become what they would be had the key always been right."""
    questions = {
        marked.new.question_id
        for marked in plan.marked.values()
        if marked.changes_key or marked.old.credit != marked.new.credit
    }
    if questions:
        replay_answers(plan.learner_ids, questions, trusted_since=trusted_since)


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


def override_mark(answer: Answer, credit: Fraction | None, reason: str, by: User) -> None:
    """Without a credit, the key marks it again. Lock its quiz and attempt before reading it."""
    last = answer.overrides.last()
    sent_twice = last and (last.credit, last.reason) == (credit, reason)
    if sent_twice or (credit is None and not answer.overridden):
        return
    answer.overrides.create(credit=credit, reason=reason, instructor=by)
    answer.overridden = credit is not None
    answer.credit = credit or Fraction(0)
    set_credit(answer)
    answer.save(update_fields=["credit", "overridden"])
    attempt = answer.attempt
    set_score(attempt, attempt.paper)
    attempt.regraded_at = timezone.now()
    attempt.save(update_fields=["regraded_at", *SCORE_FIELDS])
    if attempt.learner_id:
        store_results(attempt.lesson, [attempt.learner_id])
        replay_answers([attempt.learner_id], [answer.question_id], trusted_since=attempt.started_at)
