"""CSV files that a spreadsheet opens cleanly, made a batch of learners at a time."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, tzinfo
from fractions import Fraction
from functools import lru_cache
from itertools import islice

from django.db.models import TextField
from django.db.models.functions import Cast, Lower
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from courses.models import Course
from courses.progress import progress_percent
from courses.snapshots import snapshot
from learning.grades import is_being_regraded
from quizzes.models import Answer, Attempt, QuestionVersion
from quizzes.results import results_around
from quizzes.scores import points
from teaching.cohorts import Cohort
from teaching.reports.learners import Learner, learner_rows, score_text

BATCH = 500
PROGRESS_COLUMNS = [
    *("name", "email", "class", "completed", "lessons", "percent"),
    *("mean_score", "mean_first_score", "last_active"),
]
ANSWER_COLUMNS = [
    *("name", "email", "class", "lesson", "attempt", "submitted"),
    *("question_id", "question", "answer", "right", "voided", "points", "out_of"),
]
Row = Sequence[object]


def as_text(value: str | None) -> str:
    """Keep a spreadsheet from running what a person typed as a formula."""
    value = value or ""
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value


def csv_chunks(rows: Iterable[Row]) -> Iterator[str]:
    # Without a byte order mark, Excel reads UTF-8 in the computer's own code page.
    yield "\ufeff"
    rows = iter(rows)
    while some := list(islice(rows, BATCH)):
        chunk = io.StringIO()
        csv.writer(chunk).writerows(some)
        yield chunk.getvalue()


def csv_response(filename: str, rows: Iterable[Row]) -> StreamingHttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=filename)
    return StreamingHttpResponse(
        csv_chunks(rows),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": disposition, "Cache-Control": "no-store"},
    )


def at_one_moment(course: Course, rows: Iterable[Row]) -> Iterator[Row]:
    """Read `rows` from one snapshot, so that a regrade meanwhile changes none of them."""
    with snapshot():
        if is_being_regraded(course):  # since the caller last looked
            yield ["A quiz is being regraded. Try again when that has finished."]
        else:
            yield from rows


def progress_rows(cohort: Cohort, zone: tzinfo) -> Iterator[Row]:
    """Call `cohort.catch_up` first."""
    total, quizzes = len(cohort.lessons), [lesson.id for lesson in cohort.quizzes]
    headings = [f"{quiz.slug}_{which}" for quiz in cohort.quizzes for which in ("first", "best")]
    yield [*PROGRESS_COLUMNS, *map(as_text, headings)]
    for learners in batches(cohort):
        scores: dict[int, dict[int, Row]] = {learner.id: {} for learner in learners}
        results = results_around(scores, quizzes)
        shares = results.values_list("learner", "lesson", "first_share", "best_share")
        for learner_id, lesson_id, first, best in shares:
            scores[learner_id][lesson_id] = _two_scores(first, best)
        for learner in learners:
            completed, own = learner.completed, scores[learner.id]
            row = [*_person(learner), completed, total, progress_percent(completed, total)]
            row += score_text(learner.mean_best), score_text(learner.mean_first)
            row.append(_time(learner.last_active, zone))
            for lesson_id in quizzes:
                row += own.get(lesson_id, ("", ""))
            yield row


def answer_rows(cohort: Cohort, zone: tzinfo) -> Iterator[Row]:
    """Each row is a start that one attempt's rows share, and an end that many learners share."""
    yield ANSWER_COLUMNS
    slugs = {id_: as_text(slug) for id_, slug in cohort.course.lessons.values_list("id", "slug")}

    @lru_cache(maxsize=4096)
    def version(version_id: int) -> QuestionVersion:
        return QuestionVersion.objects.get(pk=version_id)

    @lru_cache(maxsize=4096)
    def end(version_id: int, key_id: int | None, response: str, credit: str, voided: bool) -> Row:
        shown = version(version_id)
        texts = shown.kind.describe(json.loads(response))
        words = as_text(shown.content.prompt), as_text(" | ".join(texts))
        worth = Fraction(str(version(key_id or version_id).content.points))
        marks = int(credit == "1"), int(voided), points(Fraction(credit) * worth), points(worth)
        return [shown.question_id, *words, *marks]

    for learners in batches(cohort):
        people = {learner.id: _person(learner) for learner in learners}
        attempts = Attempt.objects.submitted().filter(learner__in=people, lesson__in=slugs)
        fields = attempts.values_list("id", "learner_id", "lesson_id", "number", "submitted_at")
        starts = {
            id_: [*people[learner], slugs[lesson], number, _time(at, zone)]
            for id_, learner, lesson, number, at in fields
        }
        answers = Answer.objects.filter(attempt__in=attempts).order_by("attempt_id", "position")
        as_stored = Cast("response", TextField()), Cast("credit", TextField())
        columns = "attempt", "version", "correction__source", *as_stored, "voided"
        for id_, *answer in answers.values_list(*columns).iterator():
            yield [*starts[id_], *end(*answer)]


def batches(cohort: Cohort) -> Iterator[list[Learner]]:
    rows = learner_rows(cohort.learners()).order_by(Lower("name"), "email").iterator(BATCH)
    while learners := [Learner._make(row) for row in islice(rows, BATCH)]:
        yield learners


@lru_cache(maxsize=4096)
def _two_scores(first: float | None, best: float | None) -> Row:
    """Most of a file is a few such pairs."""
    return score_text(first), score_text(best)


def _person(learner: Learner) -> list[object]:
    return [as_text(learner.name), as_text(learner.email), as_text(learner.class_name)]


def _time(moment: datetime | None, zone: tzinfo) -> str:
    return moment.astimezone(zone).isoformat(timespec="seconds") if moment else ""
