"""Working out stored results afresh, from attempts, completions and tries at labs."""

from collections.abc import Collection

from django.db import transaction

from courses.models import Completion, PendingRebuild, Standing
from courses.pacing import Pace
from courses.standings import TICKS, lock_standings, write_standings
from playground.models import LabAttempt
from playground.progress import LABS
from quizzes.models import Attempt, Result
from quizzes.results import QUIZZES


@transaction.atomic
def rebuild_learners(course_id: int, learner_ids: Collection[int]) -> None:
    lock_standings(course_id, learner_ids)
    Result.objects.filter(learner__in=learner_ids, lesson__course=course_id).delete()
    write_standings(course_id, learner_ids, TICKS, QUIZZES, LABS)


def rebuild_course(course_id: int) -> int:
    """Return how many learners were rebuilt. They can go on working meanwhile."""
    found = set(Standing.objects.filter(course=course_id).values_list("learner", flat=True))
    for model in Completion, Attempt, LabAttempt, Result:
        work = model.objects.filter(lesson__course=course_id, learner__isnull=False)
        found.update(work.values_list("learner", flat=True).distinct())
    pace = Pace(5)
    for batch in pace.batches(sorted(found)):
        with pace.writing():
            rebuild_learners(course_id, batch)
    return len(found)


def finish_upgrade() -> None:
    """If it is cut off, the next start does what is left."""
    for pending in PendingRebuild.objects.all():
        rebuild_course(pending.course_id)
        pending.delete()
