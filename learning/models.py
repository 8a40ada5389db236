import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from courses.models import Course, Lesson, Module, Revision
from quizzes.models import QuestionVersion


class Certificate(models.Model):
    """Says what a learner had done on the day, whatever becomes of the course."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    learner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="certificates", db_index=False
    )
    course = models.ForeignKey(Course, models.SET_NULL, null=True, related_name="certificates")
    course_title = models.CharField(max_length=200)
    lessons = models.JSONField(help_text="Their titles.")
    quizzes = models.PositiveIntegerField(default=0)
    quizzes_passed = models.PositiveIntegerField(default=0)
    issued_at = models.DateTimeField(default=timezone.now)
    issued_on = models.DateField(default=timezone.localdate, help_text="In the learner's zone.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["learner", "course"], name="one_certificate")
        ]

    def __str__(self) -> str:
        return f"{self.learner} finished {self.course_title}"

    def get_absolute_url(self) -> str:
        return reverse("learning:certificate", args=[self.pk])


class CertificateRule(models.Model):
    course = models.OneToOneField(Course, models.CASCADE, related_name="+")
    grade = models.FloatField(help_text="The percentage that a certificate needs.")

    def __str__(self) -> str:
        return f"A certificate needs {self.grade:g}%"


class Drop(models.Model):
    """So many of a module's lowest scores count in no grade."""

    module = models.OneToOneField(Module, models.CASCADE, related_name="+")
    count = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"Drop {self.count} of {self.module}"


class Excusal(models.Model):
    """A quiz that is no part of one learner's grade."""

    learner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="excusals", db_index=False
    )
    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="excusals")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["learner", "lesson"], name="one_excusal")]

    def __str__(self) -> str:
        return f"{self.learner} is excused from {self.lesson}"


class ProblemReport(models.Model):
    """A learner's note to the staff about a lesson, or about one of its questions."""

    learner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="problem_reports"
    )
    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="problem_reports")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    version = models.ForeignKey(
        QuestionVersion, models.CASCADE, null=True, blank=True, related_name="+"
    )
    place = models.TextField(blank=True, help_text="A heading.")
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    reply = models.TextField(blank=True)
    reply_read = models.BooleanField(default=False)
    closed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    closed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.text[:80]
