"""One learner's work in a course."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db.models import Max

from quizzes.models import Attempt
from teaching.cohorts import Cohort, LiveLesson
from teaching.labs import live_labs
from teaching.standings import QuizResult, Standing, quiz_results


class Event(NamedTuple):
    at: datetime
    text: str
    attempt: Attempt | None = None


@dataclass
class LessonWork:
    lesson: LiveLesson
    complete: bool
    result: QuizResult | None
    attempts: list[Attempt]


def read_work(own: Cohort, standing: Standing) -> tuple[list[LessonWork], list[Event]]:
    """Return the work by lesson, and the same as events, newest first. `own` holds one learner."""
    titles = {lesson.id: lesson.title for lesson in own.lessons}
    completions = own.completions().values_list("lesson_id", "completed_at")
    events = [Event(at, f"Completed {titles.get(id_, '')}") for id_, at in completions]

    attempts = defaultdict(list)
    for attempt in (own.attempts() | own.open_attempts()).order_by("number"):
        attempts[attempt.lesson_id].append(attempt)
        what = f"attempt {attempt.number} at {titles[attempt.lesson_id]}"
        if attempt.submitted_at:
            events.append(Event(attempt.submitted_at, f"Submitted {what}", attempt))
        else:
            events.append(Event(attempt.started_at, f"Started {what}, not yet submitted"))

    labs = live_labs(own)
    for _, id_, key, tries, solved, at in own.lab_tries().annotate(Max("created_at")):
        if lab := labs.get((id_, key)):
            outcome = f"solved at try {tries}" if solved else f"not solved after try {tries}"
            events.append(Event(at, f"Lab “{lab.title}” {outcome}"))

    results = quiz_results(own)[standing.id]
    work = [
        LessonWork(lesson, lesson.id in standing.done, results.get(lesson.id), attempts[lesson.id])
        for lesson in own.lessons
    ]
    return work, sorted(events, key=lambda event: event.at, reverse=True)
