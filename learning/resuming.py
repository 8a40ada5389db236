"""Where a learner left off. Reading leaves no trace, so it follows from ticks and attempts."""

from datetime import datetime

from django.db.models import Exists, Max, OuterRef, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from courses.models import Completion, Course
from courses.prepared import prepared
from courses.progress import Entry, Outline
from quizzes.models import Attempt


@prepared
def _last_ticks(learner_id: int) -> QuerySet[Completion, tuple[int, datetime]]:
    own = Completion.objects.filter(learner_id=learner_id)
    return own.values_list("lesson__course_id").annotate(Max("completed_at"))


@prepared
def _last_attempts(learner_id: int) -> QuerySet[Attempt, tuple[int, datetime]]:
    own = Attempt.objects.filter(learner_id=learner_id)
    return own.values_list("lesson__course_id").annotate(Max("started_at"))


@prepared
def _begun_since_last_tick(course_id: int, learner_id: int) -> QuerySet[Attempt, int]:
    own = {"learner_id": learner_id, "lesson__course_id": course_id}
    later = Completion.objects.filter(**own, completed_at__gt=OuterRef("started_at"))
    attempts = Attempt.objects.filter(~Exists(later), **own).order_by("-started_at")
    return attempts.values_list("lesson_id", flat=True)[:1]


def courses_begun(request: HttpRequest) -> list[int]:
    """Return the ids of the courses that the user has worked on, the most recent first."""
    if request.user.pk is None:
        return []
    times = _last_ticks(request.user.pk) + _last_attempts(request.user.pk)
    return list(dict.fromkeys(id_ for id_, _ in sorted(times, key=lambda r: r[1], reverse=True)))


def continue_at(request: HttpRequest, course: Course, outline: Outline) -> Entry | None:
    begun = _begun_since_last_tick(course.pk, request.user.pk) if request.user.pk else []
    return outline.up_next(*begun)


def running_clocks(request: HttpRequest, course: Course | None = None) -> list[Attempt]:
    """The user's timed attempts that are under way, in one course or in any."""
    if request.user.pk is None:
        return []
    own = Attempt.objects.open().filter(learner_id=request.user.pk, deadline__gt=timezone.now())
    if course:
        own = own.filter(lesson__course=course)
    return list(own.order_by("deadline").prefetch_related("lesson__course"))
