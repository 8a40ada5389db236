import secrets
from datetime import datetime, timedelta
from typing import Self

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from courses.models import Course, CourseClass, Lesson, Revision, Role
from quizzes.models import Attempt
from quizzes.scores import FractionField, points

INVITATION_LIFE = timedelta(days=30)
INVITED_KINDS = [(kind.value, kind.label) for kind in Role.Kind if kind != Role.Kind.GUEST]


def new_token() -> str:
    """About 99 bits, with no characters that look alike on paper."""
    return "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(20))


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def pending(self) -> Self:
        """Those that work: not too old, and from someone who could make them again today."""
        makers_roles = Role.objects.filter(user=OuterRef("invited_by"), course=OuterRef("course"))
        over_the_course = makers_roles.filter(course_class=None)
        over_the_class = makers_roles.filter(course_class=OuterRef("course_class"))
        teaches = Exists((over_the_course | over_the_class).filter(kind=Role.Kind.INSTRUCTOR))
        return self.filter(
            Q(invited_by__is_superuser=True)
            | Q(teaches, kind=Role.Kind.LEARNER)
            | Q(Exists(over_the_course.filter(kind=OuterRef("kind")))),
            invited_by__is_active=True,
            created_at__gt=timezone.now() - INVITATION_LIFE,
        )


class Invitation(models.Model):
    """A one-time link to a role. Accepting it deletes it."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="invitations")
    kind = models.CharField(max_length=10, choices=INVITED_KINDS)
    course_class = models.ForeignKey(
        CourseClass, models.CASCADE, null=True, blank=True, related_name="invitations"
    )
    email = models.EmailField()
    name = models.CharField(max_length=150, blank=True)
    student_id = models.CharField(max_length=64, blank=True)
    token = models.CharField(max_length=32, unique=True, default=new_token)
    mailed = models.BooleanField(
        default=False, help_text="The link was shown to nobody, so using it proves the address."
    )
    invited_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)

    objects = InvitationQuerySet.as_manager()

    class Meta:
        ordering = ["name", "email"]
        constraints = [
            models.UniqueConstraint(
                fields=["course_class", "kind", "email"], name="one_invitation_to_a_class"
            ),
            models.UniqueConstraint(
                fields=["course", "kind", "email"],
                condition=Q(course_class=None),
                name="one_invitation_to_a_course",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.email}, invited as {self.kind}"

    def get_absolute_url(self) -> str:
        return reverse("teaching:invitation", args=[self.token])

    def shows_link_to(self, user: User | AnonymousUser) -> bool:
        """A mailed link proves its address, and a colleague could keep one to a staff role."""
        own = user.is_superuser or user.pk == self.invited_by_id
        return not self.mailed and (own or self.kind == Role.Kind.LEARNER)

    @property
    def expires_at(self) -> datetime:
        return self.created_at + INVITATION_LIFE


class JoinLinkQuerySet(models.QuerySet["JoinLink"]):
    def ended(self) -> Self:
        """Those whose maker no longer teaches the class."""
        teaching = Role.objects.filter(
            Q(course_class=None) | Q(course_class=OuterRef("course_class")),
            user=OuterRef("made_by"),
            course=OuterRef("course_class__course"),
            kind=Role.Kind.INSTRUCTOR,
        )
        entitled = Q(made_by__is_superuser=True) | Q(Exists(teaching))
        return self.exclude(entitled, made_by__is_active=True)


class JoinLink(models.Model):
    """Who made a class's `join_token`. A token with no such record lasts until it is revoked."""

    course_class = models.OneToOneField(CourseClass, models.CASCADE, related_name="+")
    made_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)

    objects = JoinLinkQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Join link of {self.course_class}"


class Removal(models.Model):
    """A learner's place in a class, kept from their removal until they are in a class again."""

    course_class = models.ForeignKey(CourseClass, models.CASCADE, related_name="removals")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="removals")
    student_id = models.CharField(max_length=64, blank=True)
    joined_at = models.DateTimeField()
    removed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course_class", "user"], name="one_removal")]

    def __str__(self) -> str:
        return f"{self.user}, removed from {self.course_class}"


class RegradeQuerySet(models.QuerySet["Regrade"]):
    def unfinished(self) -> Self:
        return self.filter(pending__isnull=False)

    def finished(self) -> Self:
        return self.filter(pending__isnull=True)


class Regrade(models.Model):
    """Who marked a quiz's attempts again, and against which revision."""

    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="regrades")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    instructor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    note = models.TextField(blank=True, help_text="What was decided.")
    reason = models.CharField(max_length=300, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    pending = models.JSONField(
        null=True, blank=True, help_text="The ruling, until it has reached every attempt."
    )

    objects = RegradeQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Regrade of {self.lesson}"


class ScoreChange(models.Model):
    """One attempt's result before and after a regrade."""

    regrade = models.ForeignKey(Regrade, models.CASCADE, related_name="changes")
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="score_changes")
    old_earned = FractionField()
    old_possible = FractionField()
    old_passed = models.BooleanField()
    new_earned = FractionField()
    new_possible = FractionField()
    new_passed = models.BooleanField()

    def __str__(self) -> str:
        old = f"{points(self.old_earned)} of {points(self.old_possible)}"
        return f"{old} became {points(self.new_earned)} of {points(self.new_possible)}"
