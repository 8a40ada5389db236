from fractions import Fraction
from functools import cached_property
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from courses.models import Lesson, Revision
from markup import document
from quizzes.grading import percent


class Question(models.Model):
    """What stays the same while an author rewords a question."""

    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="questions")
    # As last published, for finding the question again in the next revision.
    prompt = models.TextField()
    choices = models.JSONField(default=list)
    voided = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.prompt[:80]


class QuestionVersion(models.Model):
    """A question as one published revision has it."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="versions")
    revision = models.ForeignKey(
        Revision, models.CASCADE, related_name="question_versions", db_index=False
    )
    position = models.PositiveIntegerField()
    section = models.TextField(blank=True)
    data = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["revision", "position"], name="one_question_per_place")
        ]

    def __str__(self) -> str:
        return self.content.prompt[:80]

    @cached_property
    def content(self) -> document.Question:
        return document.Question.from_dict(self.data)


class AttemptQuerySet(models.QuerySet["Attempt"]):
    def open(self) -> Self:
        return self.filter(submitted_at=None)

    def submitted(self) -> Self:
        return self.filter(submitted_at__isnull=False)


class Attempt(models.Model):
    """One go at a lesson's quiz, by a learner or by a visitor who may sign up later."""

    learner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="attempts", db_index=False
    )
    visitor = models.CharField(max_length=32, blank=True)
    lesson = models.ForeignKey(Lesson, models.RESTRICT, related_name="attempts")
    revision = models.ForeignKey(Revision, models.RESTRICT, related_name="attempts")
    number = models.PositiveIntegerField()
    started_at = models.DateTimeField(default=timezone.now)
    deadline = models.DateTimeField(null=True, blank=True)
    submitted_at = models.DateTimeField(null=True, blank=True)
    regraded_at = models.DateTimeField(null=True, blank=True)
    right = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    pass_mark = models.FloatField(default=0)
    passed = models.BooleanField(default=False)

    objects = AttemptQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["learner", "lesson", "number"], name="attempt_number"),
            models.UniqueConstraint(
                fields=["visitor", "lesson", "number"],
                condition=Q(learner=None),
                name="visitor_attempt_number",
            ),
            models.UniqueConstraint(
                fields=["lesson", "learner"],
                condition=Q(submitted_at=None),
                name="one_open_attempt",
            ),
        ]
        indexes = [
            # Reports read this index alone.
            models.Index(
                fields=["learner", "lesson", "number", "right", "total", "passed", "submitted_at"],
                name="scores",
            )
        ]

    def __str__(self) -> str:
        return f"Attempt {self.number} at {self.lesson}"

    @property
    def is_late(self) -> bool:
        return bool(self.deadline and self.deadline <= timezone.now())

    @property
    def score(self) -> Fraction:
        """From 0 to 1. With every question voided, nothing was got wrong."""
        return Fraction(self.right, self.total) if self.total else Fraction(1)

    @property
    def percent(self) -> str:
        return percent(self.score)


class Answer(models.Model):
    """A question as one attempt showed it, and what was picked."""

    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="answers", db_index=False)
    version = models.ForeignKey(QuestionVersion, models.RESTRICT, related_name="answers")
    position = models.PositiveIntegerField(help_text="The version's place in its revision.")
    order = models.JSONField(default=list, help_text="Indexes of the choices, as shown.")
    picked = models.JSONField(default=list, help_text="Indexes of choices, or each blank's text.")
    last_save = models.CharField(max_length=40, blank=True, help_text="As tab:counter.")
    flagged = models.BooleanField(default=False)
    right = models.BooleanField(default=False)
    voided = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["attempt", "position"], name="one_answer_per_place")
        ]

    def __str__(self) -> str:
        return f"Answer {self.position + 1}"


class Allowance(models.Model):
    """What an instructor has granted one learner beyond a quiz's rules."""

    learner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="allowances", db_index=False
    )
    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="allowances")
    attempts = models.PositiveIntegerField(default=0)
    minutes = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["learner", "lesson"], name="one_allowance")]

    def __str__(self) -> str:
        return f"{self.attempts} more attempts and {self.minutes} more minutes"


class Card(models.Model):
    """How well one learner remembers one question."""

    learner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="cards", db_index=False
    )
    question = models.ForeignKey(Question, models.CASCADE, related_name="cards", db_index=False)
    schedule = models.JSONField(help_text="The fsrs library's state.")
    due_at = models.DateTimeField()
    answered_at = models.DateTimeField()
    known = models.BooleanField(help_text="Right when last asked without the key fresh in mind.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["learner", "question"], name="one_card")]
        indexes = [
            # Readiness reads this index alone.
            models.Index(
                fields=["question", "learner", "known", "due_at", "answered_at"], name="readiness"
            )
        ]

    def __str__(self) -> str:
        return f"{self.question}, due {self.due_at:%Y-%m-%d}"
