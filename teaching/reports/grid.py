"""Learners by lessons: what each cell of the grid says."""

from functools import lru_cache
from typing import NamedTuple

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from courses.models import Standing
from courses.standings import LabWork, LiveLesson, QuizWork
from learning.grades import Grade, State, grades_of, read_scheme
from teaching.cohorts import Cohort
from teaching.reports.learners import Learner, score_text


class Cell(NamedTuple):
    complete: bool
    first: float | None
    best: float | None
    passed: bool
    solved: int | None  # None until a lab is tried
    labs: int
    state: State | None


class Row(NamedTuple):
    learner: Learner
    grade: Grade
    cells: SafeString


def grid_rows(cohort: Cohort, learners: list[Learner]) -> list[Row]:
    ids = [learner.id for learner in learners]
    standings = {standing.learner_id: standing for standing in cohort.only(ids).standings()}
    grades = grades_of(read_scheme(cohort.course), ids)
    rows = []
    for learner in learners:
        standing, grade = standings.get(learner.id) or Standing(), grades[learner.id]
        states = {mark.quiz.id: mark.state for mark in grade.marks}
        cells = [_cell(standing, lesson, states.get(lesson.id)) for lesson in cohort.lessons]
        rows.append(Row(learner, grade, SafeString("".join(cells))))
    return rows


def _cell(standing: Standing, lesson: LiveLesson, state: State | None) -> SafeString:
    key = str(lesson.id)
    first, best, passed, solved = None, None, False, None
    if lesson.questions and key in standing.quizzes:
        quiz = QuizWork._make(standing.quizzes[key])
        first, best, passed = quiz.first, quiz.best, quiz.passed
    if labs := standing.labs.get(key):
        tried = [LabWork._make(labs[name]) for name in lesson.labs if name in labs]
        solved = len([lab for lab in tried if lab.solved]) if tried else None
    complete = key in standing.ticks
    return _render(Cell(complete, first, best, passed, solved, len(lesson.labs), state))


@lru_cache(maxsize=2048)
def _render(cell: Cell) -> SafeString:
    """A page has thousands of cells, but few that differ."""
    first, best = score_text(cell.first), score_text(cell.best)
    scores = {"first": first, "best": best, "whole": best.partition(".")[0]}
    return render_to_string("teaching/cell.html", cell._asdict() | scores)
