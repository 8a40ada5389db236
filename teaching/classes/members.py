"""Learners entering a class, leaving it, and being put back."""

from collections.abc import Iterable
from datetime import datetime

from allauth.account.models import EmailAddress
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from accounts.models import User
from courses.models import Course, CourseClass, Role, Window
from quizzes.deadlines import follow_closes
from quizzes.models import Attempt
from teaching.models import Invitation, Removal

LEARNER = Role.Kind.LEARNER


@transaction.atomic
def join_class(user: User, course_class: CourseClass, student_id: str = "") -> None:
    """A learner is in one class of a course, so this moves them out of any other."""
    removals = user.removals.filter(course_class__course_id=course_class.course_id)
    student_id = student_id or removals.values_list("student_id", flat=True).first() or ""
    was_in_it = {"user": user, "course_class": course_class}
    if not (removals.filter(**was_in_it) or Role.objects.filter(**was_in_it, kind=LEARNER)):
        _drop_past_times([user.pk], course_class)
    removals.delete()
    role, _ = Role.objects.update_or_create(
        user=user,
        course_id=course_class.course_id,
        kind=LEARNER,
        defaults={"course_class": course_class},
    )
    follow_closes(course_class.course, user=user)
    if student_id:
        role.student_id = student_id
        role.save(update_fields=["student_id"])


@transaction.atomic
def move_learners(roles: QuerySet[Role], target: CourseClass) -> int:
    """Return how many were moved."""
    _drop_past_times(roles.exclude(course_class=target).values_list("user", flat=True), target)
    count = roles.update(course_class=target)
    follow_closes(target.course, course_class=target)
    return count


def _drop_past_times(user_ids: Iterable[int], new_class: CourseClass) -> None:
    """Last term's extension would shut this term's quiz. One beyond the class's close stays."""
    past = Window.objects.filter(
        course=new_class.course_id, learner__in=user_ids, ends_at__lte=timezone.now()
    )
    sooner = new_class.windows.filter(lesson=OuterRef("lesson"), ends_at__lt=OuterRef("ends_at"))
    past.exclude(Exists(sooner)).delete()


def removed_since(user: User, course: Course, moment: datetime) -> bool:
    """A link that was made at `moment` does not undo a later removal."""
    return user.removals.filter(course_class__course=course, removed_at__gte=moment).exists()


def late_attempts(user: User, course_class: CourseClass) -> QuerySet[Attempt]:
    """What someone did, outside the class, at its closed quizzes. Joining would make it count."""
    if course_class.roles.filter(user=user).exists():
        return Attempt.objects.none()
    closed = course_class.windows.filter(lesson=OuterRef("lesson"), ends_at__lte=timezone.now())
    attempts = user.attempts.annotate(closed_at=Subquery(closed.values("ends_at")))
    unfinished = Q(submitted_at=None, closed_at__isnull=False)
    return attempts.filter(unfinished | Q(submitted_at__gt=F("closed_at")))


def unused_invitations(course: Course, roles: QuerySet[Role]) -> QuerySet[Invitation]:
    """The links to any of the course's classes that were made out to these learners."""
    addresses = EmailAddress.objects.filter(user__in=roles.values("user"), verified=True)
    return course.invitations.filter(
        Q(email__in=roles.values("user__email"))
        | Q(email__in=addresses.values("email"))
        | Q(student_id__in=roles.exclude(student_id="").values("student_id")),
        kind=LEARNER,
    )


@transaction.atomic
def remove_learners(course_class: CourseClass, user_ids: Iterable[int]) -> int:
    """Return how many were removed. Their work stays."""
    roles = course_class.roles.filter(kind=LEARNER, user_id__in=user_ids)
    removals = [
        Removal(
            course_class=course_class,
            user_id=role.user_id,
            student_id=role.student_id,
            joined_at=role.created_at,
        )
        for role in roles
    ]
    Removal.objects.bulk_create(removals, ignore_conflicts=True)
    unused_invitations(course_class.course, roles).delete()
    roles.delete()
    return len(removals)


@transaction.atomic
def put_back(removal: Removal) -> None:
    join_class(removal.user, removal.course_class, removal.student_id)
    roles = removal.course_class.roles.filter(user=removal.user, kind=LEARNER)
    roles.update(created_at=removal.joined_at)
