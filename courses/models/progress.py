"""What learners have done in a course."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from courses.models.content import Course, Lesson


class Completion(models.Model):
    learner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="completions", db_index=False
    )
    lesson = models.ForeignKey(Lesson, models.RESTRICT, related_name="completions")
    completed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["learner", "lesson"], name="one_completion")]
        # Reports read this index alone.
        indexes = [models.Index(fields=["learner", "lesson", "completed_at"], name="progress")]

    def __str__(self) -> str:
        return f"{self.learner} completed {self.lesson}"


class Standing(models.Model):
    """One learner's work in one course, as `courses.standings.write_standings` stores it."""

    learner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="standings", db_index=False
    )
    course = models.ForeignKey(Course, models.CASCADE, related_name="standings", db_index=False)

    # Totals over the lessons that were live when `basis` was their digest.
    basis = models.BigIntegerField(default=0)
    pattern = models.TextField(blank=True, help_text="1 or 0 for each lesson: is it complete?")
    completed = models.PositiveIntegerField(default=0)
    mean_first = models.FloatField(null=True, blank=True)
    mean_best = models.FloatField(null=True, blank=True)
    failing_in = models.BigIntegerField(null=True, blank=True, help_text="A lesson's id.")
    stuck_in = models.BigIntegerField(null=True, blank=True, help_text="A lesson's id.")
    stuck_tries = models.PositiveIntegerField(default=0)
    last_active = models.DateTimeField(null=True, blank=True)

    # By the lesson's id as text, whether or not it is live. Times are POSIX timestamps.
    ticks = models.JSONField(default=dict, help_text="When it was completed.")
    quizzes = models.JSONField(default=dict, help_text="A QuizWork.")
    labs = models.JSONField(default=dict, help_text="A LabWork for each lab's key.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["learner", "course"], name="one_standing")]
        indexes = [
            # Reports read this index alone, since the rows are wide.
            models.Index(
                fields=[
                    *("course", "learner", "basis", "pattern", "completed"),
                    *("mean_first", "mean_best", "failing_in", "stuck_in", "last_active"),
                ],
                name="standing_totals",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.learner} in {self.course}"


class PendingRebuild(models.Model):
    """A migration leaves this for a course whose stored results the upgrade must work out."""

    course = models.OneToOneField(Course, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Rebuild {self.course}"
