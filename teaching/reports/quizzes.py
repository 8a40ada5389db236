"""The list of quizzes. What it says of a quiz's questions is worked out only when that changes."""

import threading
from dataclasses import replace
from typing import NamedTuple

from cachetools import LRUCache, cached
from django.db.models import Avg, Count, F, Q, Sum

from courses.standings import LiveLesson
from quizzes.models import Question
from teaching.cohorts import Cohort
from teaching.reports.questions import QuizReport, report_on_quiz


class QuizSummary(NamedTuple):
    learners: int
    mean_first: float
    mean_best: float
    passed: int
    sheets: int  # changes with any first attempt's answers or marks


def quiz_summaries(cohort: Cohort, quizzes: list[LiveLesson]) -> dict[int, QuizSummary]:
    """By lesson, over the learners who have a score for its quiz."""
    by_quiz = cohort.results(quizzes).values_list("lesson")
    rows = by_quiz.annotate(
        learners=Count("*"),
        mean_first=Avg("first_share"),
        mean_best=Avg("best_share"),
        passes=Count("passed", filter=Q(passed=True)),
        sheets=Sum(F("sheet") % 2**40),  # which cannot overflow
    )
    return {lesson_id: QuizSummary(*figures) for lesson_id, *figures in rows}


def report_on_quizzes(
    cohort: Cohort,
) -> list[tuple[LiveLesson, QuizSummary | None, QuizReport | None]]:
    """A quiz that nobody has taken has neither summary nor report."""
    summaries = quiz_summaries(cohort, cohort.quizzes)
    void = Question.objects.filter(lesson__course=cohort.course, voided=True).order_by("pk")
    content = cohort.course.version, tuple(void.values_list("pk", flat=True))
    reports = {
        quiz.id: _flagged_in(cohort, quiz, (content, quiz.id, summaries[quiz.id].sheets))
        for quiz in cohort.quizzes
        if quiz.id in summaries
    }
    return [(quiz, summaries.get(quiz.id), reports.get(quiz.id)) for quiz in cohort.quizzes]


@cached(LRUCache(2000), key=lambda cohort, quiz, facts: facts, lock=threading.Lock())
def _flagged_in(cohort: Cohort, quiz: LiveLesson, facts: tuple[object, ...]) -> QuizReport:
    """Of its items only the flagged are kept. `facts` names all that it depends on."""
    report = report_on_quiz(cohort, quiz)
    return replace(report, items=[item for item in report.items if item.flag])
