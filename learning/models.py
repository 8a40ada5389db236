import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from courses.models import Course


class Certificate(models.Model):
    """Says what a learner had done on the day, whatever becomes of the course."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    learner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="certificates", db_index=False
    )
    course = models.ForeignKey(Course, models.SET_NULL, null=True, related_name="certificates")
    course_title = models.CharField(max_length=200)
    lessons = models.JSONField(help_text="Their titles.")
    issued_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["learner", "course"], name="one_certificate")
        ]

    def __str__(self) -> str:
        return f"{self.learner} finished {self.course_title}"

    def get_absolute_url(self) -> str:
        return reverse("learning:certificate", args=[self.pk])
