"""The learners and lessons that a report is about. Every figure starts from a `Cohort`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, TypeVar

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from accounts.models import User
from courses.models import Completion, Course, Lesson, Role
from courses.prepared import prepared
from playground.models import LabAttempt
from quizzes.models import Attempt

Rows = TypeVar("Rows", bound=QuerySet)


class LiveLesson(NamedTuple):
    id: int
    slug: str
    title: str
    module_id: int
    revision_id: int
    questions: int
    labs: tuple[str, ...]


@prepared
def _live_lessons(course_id: int) -> QuerySet[Lesson, Any]:
    lessons = Lesson.objects.live().filter(course_id=course_id).in_order()
    return lessons.values_list(
        *("id", "slug", "title", "module_id"),
        *("published_id", "published__question_count", "published__labs"),
    )


@prepared
def _staff(course_id: int) -> QuerySet[Role, int]:
    roles = Role.objects.filter(course_id=course_id).exclude(kind=Role.Kind.LEARNER)
    return roles.values_list("user_id", flat=True)


@dataclass(frozen=True)
class Cohort:
    """A course's learners or, with `class_ids`, the members of those classes. Never its staff."""

    course: Course
    lessons: tuple[LiveLesson, ...]
    staff_ids: tuple[int, ...]
    class_ids: tuple[int, ...] | None = None
    learner_ids: tuple[int, ...] | None = None

    @classmethod
    def of(cls, course: Course, class_ids: Iterable[int] | None = None) -> Self:
        rows = _live_lessons(course.pk)
        lessons = tuple(LiveLesson._make([*fields, tuple(labs)]) for *fields, labs in rows)
        staff = _staff(course.pk)
        return cls(course, lessons, tuple(staff), None if class_ids is None else tuple(class_ids))

    @property
    def quizzes(self) -> list[LiveLesson]:
        return [lesson for lesson in self.lessons if lesson.questions]

    @property
    def labs(self) -> set[tuple[int, str]]:
        """Each published lab, as its lesson's id and its key."""
        return {(lesson.id, key) for lesson in self.lessons for key in lesson.labs}

    def only(self, learner_ids: Iterable[int]) -> Self:
        """Narrow to some of `learners()`."""
        return replace(self, learner_ids=tuple(learner_ids))

    def at_lesson(self, lesson_id: int) -> Self:
        return replace(self, lessons=tuple(each for each in self.lessons if each.id == lesson_id))

    def learners(self) -> QuerySet[User]:
        if self.class_ids is not None:
            return self.eligible()
        here = Q(learner=OuterRef("pk"), lesson__course=self.course)
        return self.eligible().filter(
            Q(pk__in=self._members().values("user_id"))
            | Exists(Completion.objects.filter(here))
            | Exists(Attempt.objects.filter(here))
            | Exists(LabAttempt.objects.filter(here))
        )

    def own(self, rows: Rows) -> Rows:
        """Keep the rows whose `learner` belongs here."""
        if self.learner_ids is not None:
            return rows.filter(learner_id__in=self.learner_ids)
        return rows.filter(learner_id__in=self.eligible().values("pk"))

    def completions(self) -> QuerySet[Completion]:
        return self._at(self.lessons, Completion.objects.all())

    def attempts(self) -> QuerySet[Attempt]:
        """Submitted attempts at published quizzes."""
        return self._at(self.quizzes, Attempt.objects.submitted())

    def open_attempts(self) -> QuerySet[Attempt]:
        return self._at(self.quizzes, Attempt.objects.open())

    def lab_attempts(self) -> QuerySet[LabAttempt]:
        return self._at([each for each in self.lessons if each.labs], LabAttempt.objects.all())

    def lab_tries(self) -> QuerySet[Any, Any]:
        """Rows of learner, lesson, lab, `tries` and `solved` (0 or 1). See `labs` for the live."""
        each = self.lab_attempts().values_list("learner_id", "lesson_id", "lab")
        return each.annotate(tries=Count("*"), solved=Count("success", filter=Q(success=True)))

    def _at(self, lessons: Sequence[LiveLesson], rows: Rows) -> Rows:
        """A range is one run of the index per learner. The "+ 0" keeps it so when it has gaps."""
        if not (ids := sorted(lesson.id for lesson in lessons)):
            return rows.none()
        rows = rows.filter(lesson_id__gte=ids[0], lesson_id__lte=ids[-1])
        if ids[-1] - ids[0] >= len(ids):
            rows = rows.alias(lesson_number=F("lesson_id") + 0).filter(lesson_number__in=ids)
        return self.own(rows)

    def _members(self) -> QuerySet[Role]:
        return Role.objects.filter(course=self.course, kind=Role.Kind.LEARNER)

    def eligible(self) -> QuerySet[User]:
        people = User.objects.filter(is_superuser=False).exclude(pk__in=self.staff_ids)
        if self.class_ids is not None:
            members = self._members().filter(course_class_id__in=self.class_ids)
            people = people.filter(pk__in=members.values("user_id"))
        return people if self.learner_ids is None else people.filter(pk__in=self.learner_ids)
