from django.conf import settings
from django.db import models

from courses.models import Course, Lesson, Revision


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


class Baseline(models.Model):
    """What one copy of a course's files held when it was last imported or exported.

    An import tells the author's changes from the site's by comparing both with this.
    """

    PLAIN = ""
    BUNDLED = "bundled"

    course = models.ForeignKey(Course, models.CASCADE, related_name="baselines")
    name = models.CharField(max_length=20, help_text="PLAIN, BUNDLED or an export's mark.")
    state = models.JSONField()
    files = models.JSONField(help_text="Each file's digest.")
    imported_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "name"], name="baseline_name")]

    def __str__(self) -> str:
        return f"{self.course} {self.name}"


class Original(models.Model):
    """An imported file as it was, so that an export can give it back. Never served."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="originals")
    path = models.TextField()
    data = models.BinaryField()
    digest = models.CharField(max_length=64)
    questions = models.TextField(blank=True, help_text="A question bank as Markdown.")
    front = models.JSONField(default=dict, blank=True, help_text="A lesson's id and draft.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "path"], name="original_path")]

    def __str__(self) -> str:
        return self.path


class BundledCourse(models.Model):
    """A folder that comes with Parley. The row outlives its course, which then stays removed."""

    name = models.CharField(max_length=255, unique=True)
    course = models.ForeignKey(Course, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return self.name
