"""Which of a course's learners and classes the user may see."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse

from accounts.models import User
from courses.access import Rights, get_course, refusal, rights_in
from courses.forms import read_id
from courses.locks import lock_course
from courses.models import Course, CourseClass, Lesson
from quizzes.attempts import close_overdue
from quizzes.models import Attempt
from teaching.cohorts import Cohort
from teaching.models import Regrade


@dataclass
class Scope:
    """What one instructor teaches in one course, and the class that they have picked, if any."""

    user: User
    course: Course
    rights: Rights
    chosen: CourseClass | None = None

    @cached_property
    def classes(self) -> list[CourseClass]:
        own = self.rights.taught_classes
        return [c for c in self.course.classes.all() if self.rights.instructor or c.pk in own]

    @cached_property
    def everyone(self) -> Cohort:
        whole_course = self.rights.instructor
        return Cohort.of(self.course, None if whole_course else self.rights.taught_classes)

    @cached_property
    def cohort(self) -> Cohort:
        return replace(self.everyone, class_ids=(self.chosen.pk,)) if self.chosen else self.everyone

    @property
    def class_ids(self) -> list[int | None]:
        """The classes in view. None stands for the learners who are in none."""
        if self.chosen:
            return [self.chosen.pk]
        no_class = [None] if self.rights.instructor else []
        return [*(each.pk for each in self.classes), *no_class]

    @property
    def simulated(self) -> bool:
        return any(each.simulated for each in ([self.chosen] if self.chosen else self.classes))

    @property
    def query(self) -> str:
        """Carries the chosen class from page to page."""
        return f"?class={self.chosen.pk}" if self.chosen else ""

    def url(self, name: str, *more: object) -> str:
        return reverse(f"teaching:{name}", args=[self.course.slug, *more]) + self.query

    @cached_property
    def regrading(self) -> list[str]:
        """The titles of the quizzes whose scores are not final."""
        unfinished = Regrade.objects.unfinished().filter(lesson__course=self.course)
        return list(unfinished.values_list("lesson__title", flat=True))

    def get_class(self, class_id: int) -> CourseClass:
        for course_class in self.classes:
            if course_class.pk == class_id:
                return course_class
        raise Http404

    def get_quiz(self, slug: str) -> Lesson:
        quizzes = self.course.lessons.live().filter(published__question_count__gt=0)
        return get_object_or_404(quizzes.select_related("published"), slug=slug)

    def get_learner(self, learner_id: int) -> User:
        return get_object_or_404(self.everyone.learners(), pk=learner_id)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """A transaction, for which the course's other staff wait."""
        with transaction.atomic():
            lock_course(self.course)
            yield

    def need_whole_course(self) -> None:
        if not self.rights.instructor:
            raise PermissionDenied("Only the course’s own instructors can do this.")


def get_staff_scope(request: HttpRequest, slug: str) -> Scope:
    """For any of a course's staff. Everyone else is told that there is no such page."""
    course = get_course(request, slug)
    rights = rights_in(request, course)
    if not (isinstance(request.user, User) and rights.staff):
        raise refusal(request)
    return Scope(request.user, course, rights)


def get_scope(request: HttpRequest, slug: str) -> Scope:
    """For an instructor of the course, or of one of its classes."""
    scope = get_staff_scope(request, slug)
    if not scope.rights.teaches:
        raise Http404
    if class_id := request.GET.get("class"):
        scope.chosen = scope.get_class(read_id(class_id))
    # An exam that was abandoned has a result, which no report may miss.
    # With a join, SQLite would read all of the course's attempts, and not only the overdue ones.
    here = Exists(scope.course.lessons.filter(pk=OuterRef("lesson")))
    close_overdue(Attempt.objects.filter(here))
    return scope


def get_course_scope(request: HttpRequest, slug: str) -> Scope:
    """For an instructor of the whole course."""
    scope = get_scope(request, slug)
    scope.need_whole_course()
    return scope
