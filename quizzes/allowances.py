"""Extra attempts and extra time for one learner.

Each call names the extras in all, so that a request sent twice grants once.
"""

from django.db import transaction

from accounts.models import User
from courses.models import Lesson
from quizzes.attempts import history_of
from quizzes.deadlines import move_clock, running
from quizzes.history import Taker
from quizzes.models import Allowance


def _locked(learner: User, lesson: Lesson) -> Allowance:
    return Allowance.objects.select_for_update().get_or_create(learner=learner, lesson=lesson)[0]


@transaction.atomic
def grant_attempts(learner: User, lesson: Lesson, extra: int) -> None:
    """Takes none away, and leaves at least one, also for someone who is over the limit."""
    allowance, history = _locked(learner, lesson), history_of(Taker(learner.pk), lesson)
    begun = len(history.counted) + (1 if history.open else 0)
    for_one_more = begun + 1 - (history.rules.attempts or 0)
    allowance.attempts = max(allowance.attempts, extra, for_one_more)
    allowance.save()


@transaction.atomic
def grant_minutes(learner: User, lesson: Lesson, extra: int) -> None:
    """For each attempt, one that is under way included."""
    allowance = _locked(learner, lesson)
    for attempt in running(lesson.course).filter(learner=learner, lesson=lesson):
        move_clock(attempt, extra - allowance.minutes)
    allowance.minutes = extra
    allowance.save()
