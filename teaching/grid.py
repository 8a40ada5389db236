"""Learners by lessons: what each cell of the grid says."""

from functools import lru_cache

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from courses.models import Standing
from courses.standings import LabWork, LiveLesson, QuizWork
from teaching.cohorts import Cohort
from teaching.standings import Learner, score_text


def grid_rows(cohort: Cohort, learners: list[Learner]) -> list[tuple[Learner, list[SafeString]]]:
    shown = cohort.only(learner.id for learner in learners)
    standings = {standing.learner_id: standing for standing in shown.standings()}
    rows = []
    for learner in learners:
        standing = standings.get(learner.id) or Standing()
        rows.append((learner, [_cell(standing, lesson) for lesson in cohort.lessons]))
    return rows


def _cell(standing: Standing, lesson: LiveLesson) -> SafeString:
    key = str(lesson.id)
    first, best, passed = "", "", False
    if lesson.questions and key in standing.quizzes:
        quiz = QuizWork._make(standing.quizzes[key])
        first, best, passed = score_text(quiz.first), score_text(quiz.best), quiz.passed
    labs = standing.labs.get(key, {})
    tried = [LabWork._make(labs[name]).solved for name in lesson.labs if name in labs]
    solved = sum(tried) if tried else None
    return _render(key in standing.ticks, first, best, passed, solved, len(lesson.labs))


@lru_cache(maxsize=2048)
def _render(
    complete: bool, first: str, best: str, passed: bool, solved: int | None, labs: int
) -> SafeString:
    """A page has thousands of cells, but few that differ. `solved` is None until a lab is tried."""
    scores = {"first": first, "best": best, "whole": best.partition(".")[0], "passed": passed}
    context = {"complete": complete, "solved": solved, "labs": labs, **scores}
    return render_to_string("teaching/cell.html", context)
