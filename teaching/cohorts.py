"""The learners and lessons that a report is about. Every figure starts from a `Cohort`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

from django.db.models import Count, FilteredRelation, Q, QuerySet

from accounts.models import User
from courses.access import STAFF
from courses.models import Course, Role, Standing
from courses.published import LiveLesson, live_lessons
from courses.standings import basis_of, catch_up
from playground.models import LabAttempt
from quizzes.models import Attempt, AttemptQuerySet, Result

Rows = TypeVar("Rows", bound=QuerySet)
LEARNER = Role.Kind.LEARNER


class Census(NamedTuple):
    size: int  # how many have a standing
    behind: int  # of those, how many are from before the last publishing


@dataclass(frozen=True)
class Cohort:
    """A course's learners or, with `class_ids`, the members of those classes. Never its staff."""

    course: Course
    lessons: tuple[LiveLesson, ...]
    class_ids: tuple[int, ...] | None = None
    learner_ids: tuple[int, ...] | None = None

    @classmethod
    def of(cls, course: Course, class_ids: Iterable[int] | None = None) -> Self:
        lessons = tuple(live_lessons(course))
        return cls(course, lessons, None if class_ids is None else tuple(class_ids))

    @property
    def quizzes(self) -> list[LiveLesson]:
        return [lesson for lesson in self.lessons if lesson.questions]

    def only(self, learner_ids: Iterable[int]) -> Self:
        """Narrow to some of `learners()`."""
        return replace(self, learner_ids=tuple(learner_ids))

    def learners(self, *conditions: Q) -> QuerySet[User]:
        """Each is joined to their `place` in a class and their `standing`, and has one or both."""
        place = Q(roles__course=self.course, roles__kind=LEARNER)
        people = User.objects.alias(
            place=FilteredRelation("roles", condition=place),
            standing=FilteredRelation("standings", condition=Q(standings__course=self.course)),
        )
        belongs = Q(place__isnull=False) | Q(standing__isnull=False)
        # Each call of `filter` joins again, so the conditions go into this one.
        return people.filter(belongs, self._includes("pk"), *conditions)

    def members(self) -> QuerySet[Role]:
        places = self.course.roles.filter(kind=LEARNER)
        return places.filter(self._includes("user"))

    def own(self, rows: Rows) -> Rows:
        """Keep the rows whose `learner` belongs here."""
        return rows.filter(self._includes("learner"), learner__isnull=False)

    def standings(self) -> QuerySet[Standing]:
        """Their totals are true only after `catch_up`."""
        return self._standings.all()

    @cached_property
    def census(self) -> Census:
        outdated = ~Q(basis=basis_of(self.lessons))
        counts = self.standings().aggregate(size=Count("*"), behind=Count("basis", filter=outdated))
        return Census(**counts)

    def catch_up(self) -> None:
        """Total the standings again that are from before the last publishing."""
        catch_up(self.standings(), self.course.pk, self.lessons)

    def results(self, quizzes: Iterable[LiveLesson]) -> QuerySet[Result]:
        """Those with a score."""
        return self._at(quizzes, Result.objects.filter(first_share__isnull=False))

    def attempts(self) -> AttemptQuerySet:
        """At published quizzes, open or submitted."""
        return self._at(self.quizzes, Attempt.objects.all())

    def lab_attempts(self) -> QuerySet[LabAttempt]:
        return self._at([each for each in self.lessons if each.labs], LabAttempt.objects.all())

    def _at(self, lessons: Iterable[LiveLesson], rows: Rows) -> Rows:
        return self.own(rows.filter(lesson__in=[lesson.id for lesson in lessons]))

    def _includes(self, person: str) -> Q:
        """`person` names the field that holds a user's id."""
        among = f"{person}__in"
        if self.learner_ids is not None:
            return Q((among, self.learner_ids))
        not_staff = ~Q((among, self._staff_ids))
        if self.class_ids is None:
            return not_staff
        return Q((among, self._in_classes)) & not_staff

    @cached_property
    def _standings(self) -> QuerySet[Standing]:
        return self.own(Standing.objects.filter(course=self.course))

    @cached_property
    def _in_classes(self) -> QuerySet[Role, Any]:
        places = Role.objects.filter(course_class__in=self.class_ids or (), kind=LEARNER)
        return places.values("user")

    @cached_property
    def _staff_ids(self) -> list[int]:
        """With guests and administrators."""
        roles = self.course.roles.filter(kind__in=[*STAFF, Role.Kind.GUEST])
        administrators = User.objects.filter(is_superuser=True)
        return [*roles.values_list("user", flat=True), *administrators.values_list("pk", flat=True)]
