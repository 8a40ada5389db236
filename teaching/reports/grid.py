"""Learners by lessons: what each cell of the grid says."""

from functools import lru_cache
from typing import NamedTuple

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from courses.models import Standing
from courses.standings import LabWork, LiveLesson, QuizWork
from learning.grades import Grade, grades_of, read_scheme
from teaching.cohorts import Cohort
from teaching.reports.learners import Learner, score_text


class Row(NamedTuple):
    learner: Learner
    grade: Grade
    cells: SafeString


def grid_rows(cohort: Cohort, learners: list[Learner]) -> list[Row]:
    ids = [learner.id for learner in learners]
    found = Standing.objects.filter(course=cohort.course, learner__in=ids)
    found = found.only("learner", "ticks", "quizzes", "labs")
    standings = {each.learner_id: each for each in found}
    grades = grades_of(read_scheme(cohort.course), ids)
    rows = []
    for learner in learners:
        standing, grade = standings.get(learner.id) or Standing(), grades[learner.id]
        cells = [_cell(standing, grade, lesson) for lesson in cohort.lessons]
        rows.append(Row(learner, grade, SafeString("".join(cells))))
    return rows


def _cell(standing: Standing, grade: Grade, lesson: LiveLesson) -> SafeString:
    key = str(lesson.id)
    first, best, passed, solved = None, None, False, None
    if lesson.questions and key in standing.quizzes:
        quiz = QuizWork._make(standing.quizzes[key])
        first, best, passed = quiz.first, quiz.best, quiz.passed
    if labs := standing.labs.get(key):
        tried = [LabWork._make(labs[name]) for name in lesson.labs if name in labs]
        solved = len([lab for lab in tried if lab.solved]) if tried else None
    return _render(
        complete=key in standing.ticks,
        first=first,
        best=best,
        passed=passed,
        solved=solved,  # None until a lab is tried
        labs=len(lesson.labs),
        excused=lesson.id in grade.excused,
        missed=lesson.id in grade.missed,
    )


@lru_cache(maxsize=2048)
def _render(first: float | None, best: float | None, **facts: object) -> SafeString:
    """A page has thousands of cells, but few that differ."""
    scores = {"first": score_text(first), "best": score_text(best)}
    scores["whole"] = scores["best"].partition(".")[0]
    return render_to_string("teaching/cell.html", facts | scores)
