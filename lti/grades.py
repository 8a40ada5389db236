"""Each grade that the LMS should have, beside what it was last sent."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from fractions import Fraction
from typing import Any
from urllib.parse import urlsplit

from django.utils import timezone

from courses.models import Role
from courses.pacing import Pace
from learning.grades import Grade, grades_of, read_scheme
from lti.attributions import own_scores
from lti.calls import LmsError, Services
from lti.models import Column, Link, Score
from lti.schemas import SCORE_SCOPE
from teaching.cohorts import Cohort

MEDIA_TYPE = "application/vnd.ims.lis.v1.score+json"
# These are about one score. Any other failure would meet the next score too.
REFUSALS = (400, 403, 404, 410, 422)
TOO_SOON = 409
RETRY_REFUSED_AFTER = timedelta(minutes=30)


@dataclass
class Cell:
    column: Column
    learner_id: int
    subject: str
    percent: float | None
    sent: Score | None

    @property
    def state(self) -> str:
        if not (self.sent and self.sent.sent_at and self.sent.percent == self.percent):
            return "waiting"
        return "refused" if self.sent.refusal else "sent"

    @property
    def is_due(self) -> bool:
        if self.state == "refused" and self.sent and self.sent.sent_at:
            return timezone.now() - self.sent.sent_at > RETRY_REFUSED_AFTER
        return self.state == "waiting"


def cells_of(link: Link) -> Iterator[Cell]:
    """For those who are learners both here and in the LMS. An unpublished quiz is left alone."""
    scheme = read_scheme(link.course)
    graded = {None, *(quiz.id for quiz in scheme.quizzes)}
    columns = [column for column in link.columns.all() if column.lesson_id in graded]
    if not columns:
        return
    here = Cohort.of(link.course, [link.course_class_id]).members().values("user")
    there = link.members.filter(kind=Role.Kind.LEARNER, user__in=here).values("user")
    subjects = dict(link.platform.identities.filter(user__in=there).values_list("user", "subject"))
    for learner_ids in Pace(500).batches(subjects):
        scores = Score.objects.filter(column__in=columns, learner__in=learner_ids)
        last = {(score.column_id, score.learner_id): score for score in scores}
        grades = grades_of(scheme, learner_ids, instead=own_scores(link, learner_ids))
        for learner_id, grade in grades.items():
            for column in columns:
                share = _share(grade, column.lesson_id)
                percent = None if share is None else float(round(100 * share, 4))
                sent = last.get((column.pk, learner_id))
                if sent or percent is not None:
                    yield Cell(column, learner_id, subjects[learner_id], percent, sent)


def _share(grade: Grade, lesson_id: int | None) -> Fraction | None:
    scores = dict.fromkeys(grade.missed, Fraction(0)) | grade.taken
    if lesson_id:
        return scores.get(lesson_id)
    return grade.final if scores else None


def send(cell: Cell, services: Services) -> None:
    """Record that the LMS took or refused a grade. If this raises, the grade is still waiting."""
    column = urlsplit(cell.column.url)
    url = column._replace(path=f"{column.path.rstrip('/')}/scores").geturl()
    outcome = {"percent": cell.percent, "sent_at": timezone.now(), "refusal": ""}
    try:
        services.submit(SCORE_SCOPE, url, MEDIA_TYPE, _message(cell))
    except LmsError as error:
        if error.status not in REFUSALS:
            raise
        outcome["refusal"] = str(error)
    Score.objects.update_or_create(column=cell.column, learner_id=cell.learner_id, defaults=outcome)


def _message(cell: Cell) -> dict[str, Any]:
    # Canvas would count each score as one more attempt.
    is_first = cell.sent is None or bool(cell.sent.refusal)
    # A 0 must not wipe what a teacher typed for someone who sat the quiz on paper. Canvas takes
    # this flag to mean any grade, Parley's too, so it cannot go with every score.
    is_nothing_yet = cell.percent == 0 and not (cell.sent and cell.sent.percent)
    for_canvas = {"new_submission": is_first, "prioritize_non_tool_grade": is_nothing_yet}
    message = {
        "userId": cell.subject,
        "timestamp": timezone.now().isoformat(timespec="milliseconds"),
        "https://canvas.instructure.com/lti/submission": for_canvas,
    }
    if cell.percent is None:
        return message | {"activityProgress": "Initialized", "gradingProgress": "NotReady"}
    return message | {
        "activityProgress": "Completed",
        "gradingProgress": "FullyGraded",
        "scoreGiven": cell.percent,
        "scoreMaximum": 100,
    }
