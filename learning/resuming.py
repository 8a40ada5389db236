"""Where a learner left off. Reading leaves no trace, so it follows from ticks and attempts."""

from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone

from courses.models import Course, Standing
from quizzes.models import Attempt


def standings_of(request: HttpRequest) -> list[Standing]:
    """The user's standing in each course that they have worked on, the most recent first."""
    if request.user.pk is None:
        return []
    own = Standing.objects.filter(learner_id=request.user.pk)
    return list(own.order_by(F("last_active").desc(nulls_last=True)))


def running_clocks(request: HttpRequest, course: Course | None = None) -> list[Attempt]:
    """The signed-in user's timed attempts that are under way, in one course or in any."""
    assert request.user.pk
    running = Attempt.objects.filter(
        learner_id=request.user.pk, submitted_at=None, deadline__gt=timezone.now()
    )
    attempts = (
        running.exclude(clock_ends_at=None).order_by("deadline").prefetch_related("lesson__course")
    )
    return [each for each in attempts if course in (None, each.lesson.course)]
