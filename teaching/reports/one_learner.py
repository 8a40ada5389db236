"""One learner's work in a course."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from courses.models import Standing
from courses.standings import LabWork, LiveLesson
from quizzes.history import History, read_histories, restricted_quizzes
from quizzes.models import Attempt, Result
from teaching.cohorts import Cohort
from teaching.reports.labs import live_labs


class Event(NamedTuple):
    at: datetime
    text: str
    attempt: Attempt | None = None


@dataclass
class LessonWork:
    lesson: LiveLesson
    complete: bool
    result: Result | None
    attempts: list[Attempt]


def read_work(own: Cohort) -> tuple[list[LessonWork], list[Event]]:
    """Return the work by lesson, and the same as events, newest first. `own` holds one learner."""
    standing = own.standings().first() or Standing()
    titles = {lesson.id: lesson.title for lesson in own.lessons}
    ticks = {int(key): at for key, at in standing.ticks.items() if int(key) in titles}
    events = [Event(_time(at), f"Completed {titles[id_]}") for id_, at in ticks.items()]

    attempts = defaultdict(list)
    for attempt in own.attempts().order_by("number"):
        attempts[attempt.lesson_id].append(attempt)
        what = f"attempt {attempt.number} at {titles[attempt.lesson_id]}"
        if attempt.submitted_at:
            events.append(Event(attempt.submitted_at, f"Submitted {what}", attempt))
        else:
            events.append(Event(attempt.started_at, f"Started {what}, not yet submitted"))

    for (id_, key), lab in live_labs(own).items():
        if stored := standing.labs.get(str(id_), {}).get(key):
            tries, solved, _, at = LabWork._make(stored)
            outcome = f"solved at try {tries}" if solved else f"not solved after try {tries}"
            events.append(Event(_time(at), f"Lab “{lab.title}” {outcome}"))

    results = {result.lesson_id: result for result in own.results(own.quizzes)}
    work = [
        LessonWork(lesson, lesson.id in ticks, results.get(lesson.id), attempts[lesson.id])
        for lesson in own.lessons
    ]
    return work, sorted(events, key=lambda event: event.at, reverse=True)


def _time(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)


def limited_quizzes(cohort: Cohort, learner_id: int) -> list[tuple[LiveLesson, History]]:
    """Those that limit attempts or time, each with the learner's history there."""
    restricted = restricted_quizzes(cohort.course)
    limited = {id_: rules for id_, rules in restricted.items() if rules.attempts or rules.minutes}
    histories = read_histories([learner_id], limited)
    return [
        (quiz, histories.get((learner_id, quiz.id)) or History(limited[quiz.id]))
        for quiz in cohort.quizzes
        if quiz.id in limited
    ]
