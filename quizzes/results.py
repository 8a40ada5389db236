"""Each learner's result at each quiz, worked out from their attempts and stored."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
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

Papers = dict[int, list[Any]]  # by attempt, its answers


def results_around(learner_ids: Collection[int], lesson_ids: Collection[int]) -> QuerySet[Result]:
    """These learners' results at these lessons, and perhaps at others.

    A database sweeps a range of each learner's results twice as fast as it looks up each one.
    """
    lessons = min(lesson_ids, default=0), max(lesson_ids, default=0)
    return Result.objects.filter(learner__in=learner_ids, lesson__id__range=lessons)


def store_results(lesson: Lesson, learner_ids: Collection[int]) -> None:
    """Call this in the transaction that starts, marks or moves these learners' attempts.

    Call it before writing their review cards, so that all writers lock in the same order.
    """
    write_standings(lesson.course_id, learner_ids, QUIZZES, lesson=lesson)


def store_only_attempt(learner_id: int, attempt: Attempt) -> None:
    """The same without reading anything back, for a learner who has no other at that quiz."""
    work = _write_results([attempt], {attempt.pk: attempt.paper})
    source = Source(QUIZZES.field, lambda where: work)
    write_standings(attempt.lesson.course_id, [learner_id], source, lesson=attempt.lesson)


def _read_attempts(where: Q) -> Iterator[tuple[int, int, QuizWork]]:
    return _write_results(Attempt.objects.filter(where).order_by("number"), {})


QUIZZES = Source("quizzes", _read_attempts)


def _write_results(
    oldest_first: Iterable[Attempt], papers: Papers
) -> Iterator[tuple[int, int, QuizWork]]:
    """Store each result, and yield what its learner's standing keeps of it."""
    attempts: dict[tuple[int, int], list[Attempt]] = defaultdict(list)
    for attempt in oldest_first:
        attempts[attempt.learner_id or 0, attempt.lesson_id].append(attempt)
    results = {pair: _result_of(own) for pair, own in attempts.items()}

    marked = [result for result in results.values() if result.marked_at]
    firsts = {result.first_attempt_id: result for result in marked if result.first_attempt_id}
    papers = papers or _read_papers(list(firsts))
    for attempt_id, result in firsts.items():
        result.sheet = _digest(papers[attempt_id])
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


def _read_papers(attempt_ids: list[int]) -> Papers:
    papers = defaultdict(list)
    answers = Answer.objects.filter(attempt__in=attempt_ids).order_by("attempt", "position")
    for row in answers.values_list("attempt_id", *SHEET, named=True):
        papers[row.attempt_id].append(row)
    return papers


def _digest(paper: list[Any]) -> int:
    text = json.dumps(list(map(attrgetter(*SHEET), paper)), default=str)
    return int.from_bytes(blake2b(text.encode(), digest_size=7).digest())
