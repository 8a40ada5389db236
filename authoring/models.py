from django.conf import settings
from django.db import models

from courses.models import Lesson, Revision


class WorkingCopy(models.Model):
    """What one author has typed since `base`, saved automatically."""

    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="working_copies")
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="working_copies"
    )
    base = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    source = models.TextField()
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["lesson", "author"], name="one_working_copy")
        ]

    def __str__(self) -> str:
        return f"{self.author}'s copy of {self.lesson}"
