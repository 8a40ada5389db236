"""Grades as CSV: our own file, and those that Canvas and Moodle import as they are."""

import re
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from django.db.models import Exists, OuterRef, QuerySet

from courses.models import Lesson
from learning.grades import Grade, Scheme, grades_of, read_scheme
from quizzes.models import Result
from quizzes.results import results_around
from quizzes.scores import percent
from teaching.cohorts import Cohort
from teaching.reports.downloads import Row, as_text, batches
from teaching.reports.learners import Learner

COLUMNS = ["name", "email", "student_id", "class", "grade", "grade_so_far"]
CANVAS_COLUMNS = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
MOODLE_COLUMNS = ["Email address"]
# Canvas takes a column with such a heading for one of its own totals, and passes over it.
CANVAS_TOTALS = re.compile(r"(current|final|override) (?=score|grade|points|status)", re.I)
# It reads "Tools (2)" as its own assignment number 2.
CANVAS_ID = re.compile(r"(?<=\s)\((\d+)\)$")


def retired_quizzes(cohort: Cohort, scheme: Scheme) -> QuerySet[Lesson]:
    """Lessons that hold marks, and are unpublished, archived or no longer a quiz."""
    others = cohort.course.lessons.exclude(pk__in=[quiz.id for quiz in scheme.quizzes])
    marked = cohort.own(Result.objects.filter(lesson=OuterRef("pk"), best_share__isnull=False))
    return others.filter(Exists(marked)).in_order()


def grade_rows(cohort: Cohort) -> Iterator[Row]:
    scheme = read_scheme(cohort.course)
    retired = dict(retired_quizzes(cohort, scheme).values_list("id", "slug"))
    headings = [f"{quiz.slug}_best" for quiz in scheme.quizzes]
    headings += [f"{slug}_not_counted" for slug in retired.values()]
    yield [*COLUMNS, *map(as_text, headings)]
    for learners in batches(cohort):
        results = results_around([learner.id for learner in learners], retired)
        old = {(each.learner_id, each.lesson_id): each.best for each in results}
        for learner, grade in _graded(scheme, learners):
            person = [learner.name, learner.email, learner.student_id, learner.class_name]
            marks = _marks(grade, excused="excused")
            marks += [_figure(old.get((learner.id, lesson_id))) for lesson_id in retired]
            figures = _figure(grade.final), _figure(grade.so_far)
            yield [*map(as_text, person), *figures, *marks]


def canvas_rows(cohort: Cohort) -> Iterator[Row]:
    scheme = read_scheme(cohort.course)
    headings = _headings(scheme, CANVAS_COLUMNS)
    headings = [CANVAS_ID.sub(r"[\1]", CANVAS_TOTALS.sub(r"\1-", each)) for each in headings]
    yield [*CANVAS_COLUMNS, *headings]
    yield ["Points Possible", "", "", "", "", *[100] * len(headings)]
    for learner, grade in _of_real_classes(scheme, cohort):
        person = map(as_text, [learner.display_name, "", learner.student_id, learner.email, ""])
        marks = _marks(grade, excused="EX")
        yield [*person, *marks, _figure(grade.final)]


def moodle_rows(cohort: Cohort) -> Iterator[Row]:
    scheme = read_scheme(cohort.course)
    yield [*MOODLE_COLUMNS, *_headings(scheme, MOODLE_COLUMNS)]
    for learner, grade in _of_real_classes(scheme, cohort):
        marks = _marks(grade, excused="")
        yield [as_text(learner.email), *marks, _figure(grade.final)]


def _headings(scheme: Scheme, taken: list[str]) -> list[str]:
    """An LMS makes a column of each, so no two may be the same."""
    last = "Course grade"
    uses = Counter([*taken, last, *(quiz.title for quiz in scheme.quizzes)])
    titles = [q.title if uses[q.title] == 1 else f"{q.title} [{q.slug}]" for q in scheme.quizzes]
    return [*map(as_text, titles), last]


def _of_real_classes(scheme: Scheme, cohort: Cohort) -> Iterator[tuple[Learner, Grade]]:
    """One person that Moodle does not know would stop its whole import."""
    for learners in batches(cohort):
        members = [each for each in learners if each.class_id and not each.simulated]
        yield from _graded(scheme, members)


def _graded(scheme: Scheme, learners: list[Learner]) -> list[tuple[Learner, Grade]]:
    grades = grades_of(scheme, [learner.id for learner in learners])
    return [(learner, grades[learner.id]) for learner in learners]


def _marks(grade: Grade, *, excused: str) -> list[str]:
    cells = dict.fromkeys(grade.missed, "0") | dict.fromkeys(grade.excused, excused)
    cells |= {quiz_id: percent(score) for quiz_id, score in grade.taken.items()}
    return [cells.get(quiz.id, "") for quiz in grade.scheme.quizzes]


def _figure(score: Fraction | None) -> str:
    return "" if score is None else percent(score)
