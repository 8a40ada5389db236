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
    return _render(key in standing.ticks, first, best, passed, solved, len(lesson.labs), state)


@lru_cache(maxsize=2048)
def _render(
    complete: bool,
    first: float | None,
    best: float | None,
    passed: bool,
    solved: int | None,
    labs: int,
    state: State | None,
) -> SafeString:
    """A page has thousands of cells, but few that differ. `solved` is None until a lab is tried."""
    context = {
        "complete": complete,
        "first": score_text(first),
        "best": score_text(best),
        "whole": score_text(best).partition(".")[0],
        "passed": passed,
        "solved": solved,
        "labs": labs,
        "excused": state == State.EXCUSED,
        "missed": state == State.MISSED,
    }
    return render_to_string("teaching/cell.html", context)
