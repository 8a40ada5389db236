from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from courses.models import Lesson


class LabAttempt(models.Model):
    """One try at a lab. None is stored after the one that succeeds."""

    learner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="lab_attempts", db_index=False
    )
    lesson = models.ForeignKey(Lesson, models.RESTRICT, related_name="lab_attempts")
    lab = models.CharField(max_length=64)
    success = models.BooleanField(default=False)
    steps_met = models.PositiveSmallIntegerField(default=0)
    mistake = models.CharField(max_length=20, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            # Wide, so that the instructor's report reads the index alone.
            models.Index(
                fields=["learner", "lesson", "lab", "success", "created_at"],
                name="lab_attempts_of_learner",
            ),
            models.Index(fields=["learner", "created_at", "lesson"], name="latest_lab_attempts"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["learner", "lesson", "lab"],
                condition=Q(success=True),
                name="one_success_per_lab",
            )
        ]

    def __str__(self) -> str:
        return f"{self.learner} {'solved' if self.success else 'tried'} {self.lab}"


class ExerciseWork(models.Model):
    """A learner's latest code for an exercise. Their checks of it are `LabAttempt`s."""

    learner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="exercise_work", db_index=False
    )
    lesson = models.ForeignKey(Lesson, models.RESTRICT, related_name="exercise_work")
    exercise = models.CharField(max_length=64)
    code = models.TextField(blank=True)
    # Names this version of the code. It is empty until some code has been saved.
    stamp = models.CharField(max_length=32, blank=True)
    saved_at = models.DateTimeField(default=timezone.now)
    # When they asked for the solution before they had solved the exercise.
    solution_shown_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["learner", "lesson", "exercise"], name="one_work_per_exercise"
            )
        ]

    def __str__(self) -> str:
        return f"{self.learner}'s code for {self.exercise}"
