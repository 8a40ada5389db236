"""Where a learner left off. Reading leaves no trace, so it follows from ticks and attempts."""

from django.db.models import Exists, Max, OuterRef
from django.http import HttpRequest
from django.utils import timezone

from courses.models import Completion, Course
from courses.progress import Entry, Outline
from quizzes.models import Attempt


def courses_begun(request: HttpRequest) -> list[int]:
    """Return the ids of the courses that the user has worked on, the most recent first."""
    if request.user.pk is None:
        return []
    ticks = Completion.objects.filter(learner_id=request.user.pk).values_list("lesson__course_id")
    attempts = Attempt.objects.filter(learner_id=request.user.pk).values_list("lesson__course_id")
    times = [*ticks.annotate(Max("completed_at")), *attempts.annotate(Max("started_at"))]
    return list(dict.fromkeys(id_ for id_, _ in sorted(times, key=lambda r: r[1], reverse=True)))


def continue_at(request: HttpRequest, course: Course, outline: Outline) -> Entry | None:
    if request.user.pk is None:
        return outline.up_next()
    own = {"learner_id": request.user.pk, "lesson__course_id": course.pk}
    later = Completion.objects.filter(**own, completed_at__gt=OuterRef("started_at"))
    begun = Attempt.objects.filter(~Exists(later), **own).order_by("-started_at")
    return outline.up_next(begun.values_list("lesson_id", flat=True).first())


def running_clocks(request: HttpRequest, course: Course | None = None) -> list[Attempt]:
    """The user's timed attempts that are under way, in one course or in any."""
    if request.user.pk is None:
        return []
    own = Attempt.objects.open().filter(learner_id=request.user.pk, deadline__gt=timezone.now())
    if course:
        own = own.filter(lesson__course=course)
    return list(own.order_by("deadline").prefetch_related("lesson__course"))
