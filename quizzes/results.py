"""Each learner's result at each quiz, worked out from their attempts and stored."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from hashlib import blake2b
from operator import attrgetter
from typing import Any

from django.db.models import Q, QuerySet

from courses.models import Lesson
from courses.standings import QuizWork, Source, write_standings
from quizzes.models import Answer, Attempt, Result

FIGURES = [
    *("attempts", "first", "best", "first_share", "best_share", "passed"),
    *("first_attempt", "sheet", "marked_at"),
]
# All that question statistics read of an answer.
SHEET = ["version_id", "correction_id", "response", "accepted", "credit", "voided", "overridden"]


def results_around(learner_ids: Collection[int], lesson_ids: Collection[int]) -> QuerySet[Result]:
    """These learners' results at these lessons, and perhaps at others.

    A database sweeps a range of each learner's results twice as fast as it looks up each one.
    """
    lessons = min(lesson_ids, default=0), max(lesson_ids, default=0)
    return Result.objects.filter(learner__in=learner_ids, lesson__id__range=lessons)


def store_results(lesson: Lesson, learner_ids: Collection[int], *at_hand: Attempt) -> None:
    """Call this in the transaction that starts, marks or moves these learners' attempts.

    Call it before writing their review cards, so that all writers lock in the same order.
    The answers of an attempt `at_hand`, which has just been stored, are not read again.
    """
    source = QUIZZES._replace(read=partial(_write_results, at_hand=at_hand))
    write_standings(lesson.course_id, learner_ids, source, lesson=lesson)


def _write_results(
    where: Q, at_hand: Sequence[Attempt] = ()
) -> Iterator[tuple[int, int, QuizWork]]:
    """Store each result, and yield what its learner's standing keeps of it."""
    attempts: dict[tuple[int, int], list[Attempt]] = defaultdict(list)
    for attempt in Attempt.objects.filter(where).order_by("number"):
        attempts[attempt.learner_id or 0, attempt.lesson_id].append(attempt)
    results = {pair: _result_of(own) for pair, own in attempts.items()}

    marked = [result for result in results.values() if result.marked_at]
    sheets = _sheets({result.first_attempt_id for result in marked}, at_hand)
    for result in marked:
        result.sheet = sheets.get(result.first_attempt_id, 0)
    Result.objects.bulk_create(
        marked, update_conflicts=True, unique_fields=["learner", "lesson"], update_fields=FIGURES
    )

    for pair, result in results.items():
        started = max(attempt.started_at for attempt in attempts[pair])
        active = max(attempt.submitted_at or attempt.started_at for attempt in attempts[pair])
        work = QuizWork(
            first=result.first_share,
            best=result.best_share,
            passed=result.passed,
            attempts=result.attempts,
            started_at=started.timestamp(),
            active_at=active.timestamp(),
        )
        yield result.learner_id, result.lesson_id, work


QUIZZES = Source("quizzes", _write_results)


def _result_of(attempts: Sequence[Attempt]) -> Result:
    """`attempts` are one learner's at one quiz, oldest first."""
    result = Result(learner_id=attempts[0].learner_id or 0, lesson_id=attempts[0].lesson_id)
    times = [at for each in attempts for at in (each.submitted_at, each.regraded_at) if at]
    if times:
        result.marked_at = max(times)
    if counted := [attempt for attempt in attempts if attempt.submitted_at and attempt.counts]:
        first, best = counted[0], max(counted, key=attrgetter("score"))
        result.attempts, result.first_attempt_id = len(counted), first.pk
        result.first, result.first_share = first.score, float(first.score)
        result.best, result.best_share = best.score, float(best.score)
        result.passed = any(attempt.passed for attempt in counted)
    return result


def _sheets(attempt_ids: set[int | None], at_hand: Iterable[Attempt]) -> dict[int | None, int]:
    """A digest of each attempt's answers and their marks."""
    papers: dict[int | None, list[Any]] = {attempt.pk: attempt.paper for attempt in at_hand}
    if unread := attempt_ids - papers.keys() - {None}:
        answers = Answer.objects.filter(attempt__in=unread).order_by("attempt", "position")
        for row in answers.values_list("attempt_id", *SHEET, named=True):
            papers.setdefault(row.attempt_id, []).append(row)
    return {attempt_id: _digest(paper) for attempt_id, paper in papers.items()}


def _digest(paper: list[Any]) -> int:
    text = json.dumps(list(map(attrgetter(*SHEET), paper)), default=str)
    return int.from_bytes(blake2b(text.encode(), digest_size=7).digest())
