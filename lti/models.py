import secrets
from datetime import timedelta
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q, QuerySet
from django.utils import timezone

from courses.models import Course, CourseClass, Lesson, Role
from lti.addresses import origin_of, validate_addresses
from quizzes.models import Attempt

REGISTRATION_LIFE = timedelta(days=7)


def new_token() -> str:
    return secrets.token_urlsafe(24)


class Key(models.Model):
    """Parley signs with the newest of its keys."""

    kid = models.CharField("id", max_length=32, unique=True, default=new_token)
    private_pem = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.kid


class Registration(models.Model):
    """A one-time address at which an LMS registers itself."""

    name = models.CharField(max_length=100, help_text="What to call the LMS.")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    created_at = models.DateTimeField(default=timezone.now)
    used = models.BooleanField(default=False)

    class Meta:
        verbose_name = "registration address"
        verbose_name_plural = "registration addresses"

    def __str__(self) -> str:
        return self.name

    @property
    def is_open(self) -> bool:
        return not self.used and timezone.now() < self.created_at + REGISTRATION_LIFE


def _address(label: str) -> "models.CharField[str, str]":
    return models.CharField(label, max_length=500, validators=[validate_addresses])


class Platform(models.Model):
    """An LMS. Every hosted Canvas has the same issuer, so the client id is part of its identity."""

    name = models.CharField(max_length=100)
    issuer = models.CharField(max_length=255, help_text="Moodle calls it the platform ID.")
    client_id = models.CharField(max_length=255)
    deployments = models.TextField("deployment ids", blank=True, help_text="One to a line.")
    login_url = _address("authentication request URL")
    token_url = _address("access token URL")
    keys_url = _address("public keyset URL")
    sites = models.TextField(
        "other addresses",
        blank=True,
        validators=[validate_addresses],
        help_text="Where people open the LMS, if not on the hosts above. One to a line.",
    )
    audience = models.CharField(
        max_length=500, blank=True, help_text="Of requests for a token, if the LMS names one."
    )
    key_set = models.JSONField(default=dict, editable=False)
    keys_read_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["issuer", "client_id"], name="one_platform")]

    def __str__(self) -> str:
        return self.name

    @property
    def origins(self) -> list[str]:
        """All that may frame Parley, and all that Parley calls."""
        urls = [self.login_url, self.token_url, self.keys_url, *self.sites.split()]
        return sorted({origin_of(url) for url in urls} - {""})

    def courses(self) -> QuerySet[Course]:
        """Those that its teachers may use."""
        offered = Q(pk__in=self.offers.values("course"))
        return Course.objects.filter(offered | Q(access=Course.Access.PUBLIC), archived=False)


class Offer(models.Model):
    """A course's instructor has agreed to its use in an LMS."""

    platform = models.ForeignKey(Platform, models.CASCADE, related_name="offers")
    course = models.ForeignKey(Course, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["platform", "course"], name="one_offer")]

    def __str__(self) -> str:
        return f"{self.course} in {self.platform}"


class UsedNonce(models.Model):
    value = models.CharField(max_length=64, unique=True)
    used_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.value


class Identity(models.Model):
    """The account that an LMS's user has here."""

    platform = models.ForeignKey(Platform, models.CASCADE, related_name="identities")
    subject = models.CharField(max_length=255)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    proof = models.CharField(max_length=64, help_text="A digest of the password's hash.")
    welcomed = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "identities"
        constraints = [
            models.UniqueConstraint(fields=["platform", "subject"], name="one_account_a_subject"),
            models.UniqueConstraint(fields=["platform", "user"], name="one_subject_an_account"),
        ]

    def __str__(self) -> str:
        return f"{self.user} in {self.platform}"


class LinkQuerySet(models.QuerySet["Link"]):
    def due(self) -> Self:
        now = timezone.now()
        return self.filter(due_at__lte=now, busy_until__lte=now).order_by("due_at")

    def hurry(self, *, lists: bool = False) -> None:
        """Have their grades sent now. With `lists`, the roster and columns are read first."""
        now = timezone.now()
        self.update(due_at=now, **({"lists_due_at": now} if lists else {}))


class Link(models.Model):
    """A course in an LMS, and the class that it is here."""

    platform = models.ForeignKey(Platform, models.CASCADE, related_name="links")
    deployment = models.CharField(max_length=255)
    context = models.CharField(max_length=255)
    title = models.TextField()
    course = models.ForeignKey(Course, models.CASCADE, related_name="+")
    course_class = models.OneToOneField(CourseClass, models.CASCADE, related_name="lms_link")

    roster_url = models.TextField(blank=True)
    columns_url = models.TextField(blank=True)
    scopes = models.JSONField(default=list, help_text="What the LMS allows in its gradebook.")

    stamp = models.CharField(max_length=64, blank=True, help_text="Changes when a grade may have.")
    due_at = models.DateTimeField(default=timezone.now)
    lists_due_at = models.DateTimeField(default=timezone.now)
    busy_until = models.DateTimeField(default=timezone.now)
    roster_read_at = models.DateTimeField(null=True, blank=True)
    failures = models.PositiveIntegerField(default=0)
    trouble = models.TextField(blank=True)

    objects = LinkQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["platform", "deployment", "context", "course"], name="one_link"
            )
        ]

    def __str__(self) -> str:
        return f"{self.title} in {self.platform}"

    def hurry(self, *, lists: bool = False) -> None:
        Link.objects.filter(pk=self.pk).hurry(lists=lists)

    def is_allowed(self) -> bool:
        return self.platform.courses().filter(pk=self.course_id).exists()


class Member(models.Model):
    """What the LMS says that someone is in its course. A blank kind is someone who is not in it."""

    link = models.ForeignKey(Link, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="lms_places")
    kind = models.CharField(max_length=10, choices=Role.Kind, blank=True)
    listed_as = models.CharField(max_length=10, choices=Role.Kind, blank=True)
    launched_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["link", "user"], name="one_member")]

    def __str__(self) -> str:
        return f"{self.user} in {self.link}"


class Attribution(models.Model):
    """An attempt that has any of these counts only in their links. Others count in all."""

    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="attributions")
    link = models.ForeignKey(Link, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["attempt", "link"], name="one_attribution")]

    def __str__(self) -> str:
        return f"{self.attempt} for {self.link}"


class Column(models.Model):
    """A column of the LMS's gradebook, for a quiz or, with no lesson, the course's grade."""

    link = models.ForeignKey(Link, models.CASCADE, related_name="columns")
    lesson = models.ForeignKey(Lesson, models.CASCADE, null=True, blank=True, related_name="+")
    url = models.TextField(blank=True, help_text="Blank until the LMS has made it.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["link", "url"], condition=~Q(url=""), name="one_column")
        ]

    def __str__(self) -> str:
        return self.lesson.title if self.lesson else self.link.course.title


class Score(models.Model):
    """What was last sent for one learner to one column."""

    column = models.ForeignKey(Column, models.CASCADE, related_name="scores", db_index=False)
    learner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    percent = models.FloatField(null=True, blank=True, help_text="Null clears the grade.")
    sent_at = models.DateTimeField(null=True, blank=True, help_text="Null asks to send it again.")
    refusal = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["column", "learner"], name="one_score")]

    def __str__(self) -> str:
        return f"{self.learner} in {self.column}"
