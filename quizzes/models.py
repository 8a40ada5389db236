from dataclasses import replace
from datetime import datetime
from fractions import Fraction
from functools import cached_property
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.formats import number_format
from django.utils.translation import gettext

from courses.models import Content, CourseClass, Lesson, Revision
from markup import document
from quizzes.kinds import kind_of
from quizzes.kinds.base import Kind, Pick
from quizzes.scores import FractionField, percent, points, read_fraction


class Question(models.Model):
    """What stays the same while an author rewords a question."""

    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="questions")
    # As last published, for finding the question again in the next revision.
    prompt = models.TextField()
    choices = models.JSONField(default=list)
    voided = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.prompt[:80]


class QuestionVersion(Content):
    """A question as one published revision has it."""

    course_lookup = "revision__lesson__course_id"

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

    @property
    def kind(self) -> Kind:
        return kind_of(self.content)


class CorrectionQuerySet(models.QuerySet["Correction"]):
    def standing(self, lesson_id: int) -> Self:
        """Oldest first. A deleted class's are kept only for the answers that they marked."""
        made = self.filter(shown__question__lesson=lesson_id).order_by("id")
        return made.exclude(of_a_class=True, course_class=None)


class Correction(models.Model):
    """What a regrade marks a question version by, for one class or for learners in none."""

    shown = models.ForeignKey(QuestionVersion, models.CASCADE, related_name="corrections")
    source = models.ForeignKey(QuestionVersion, models.CASCADE, related_name="+")
    own_key = models.JSONField(default=list, help_text="A response that replaces the source's key.")
    course_class = models.ForeignKey(
        CourseClass, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    of_a_class = models.BooleanField(default=False, help_text="Even once the class is deleted.")

    objects = CorrectionQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Correction of {self.shown}"

    @cached_property
    def content(self) -> document.Question:
        """The question whose key counts."""
        if not self.own_key:
            return self.source.content
        # The author's explanation argues for another key.
        return replace(self.source.kind.with_key(self.own_key), explanation="", explanation_html="")


class Acceptance(models.Model):
    """A typed answer that staff have declared right, for one class or else for everyone."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="acceptances")
    part = models.PositiveIntegerField()
    text = models.TextField()
    course_class = models.ForeignKey(
        CourseClass, models.CASCADE, null=True, blank=True, related_name="+"
    )

    def __str__(self) -> str:
        return self.text

    @property
    def pick(self) -> Pick:
        return Pick(self.part, self.text)


class KeyRelease(models.Model):
    """A class may see a quiz's key. Without a class, it is for the learners who are in none."""

    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="key_releases")
    course_class = models.ForeignKey(
        CourseClass, models.CASCADE, null=True, blank=True, related_name="key_releases"
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["lesson", "course_class"], name="one_key_release"),
            models.UniqueConstraint(
                fields=["lesson"], condition=Q(course_class=None), name="one_release_to_no_class"
            ),
        ]

    def __str__(self) -> str:
        return f"The key of {self.lesson}"


class AttemptQuerySet(models.QuerySet["Attempt"]):
    def open(self) -> Self:
        return self.filter(submitted_at=None)

    def submitted(self) -> Self:
        return self.filter(submitted_at__isnull=False)

    def locked(self) -> Self:
        """In one order for all writers. `no_key` lets others store a `Result` that names one."""
        return self.order_by("learner", "number").select_for_update(of=["self"], no_key=True)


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
    clock_ends_at = models.DateTimeField(null=True, blank=True, help_text="For a timed quiz.")
    deadline = models.DateTimeField(null=True, blank=True, help_text="That, or an earlier close.")
    submitted_at = models.DateTimeField(null=True, blank=True)
    regraded_at = models.DateTimeField(null=True, blank=True)
    earned = FractionField(default=0)
    possible = FractionField(default=0)
    share = models.FloatField(
        null=True, blank=True, help_text="The score, for SQL. Null if no question counts."
    )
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
            models.Index(fields=["deadline"], condition=Q(submitted_at=None), name="running"),
        ]

    def __str__(self) -> str:
        return f"Attempt {self.number} at {self.lesson}"

    @cached_property
    def paper(self) -> list["Answer"]:
        """Its answers, in order. A new attempt is given them before it is stored."""
        answers = self.answers.select_related("version").order_by("position")
        return list(answers.prefetch_related("correction__source") if self.regraded_at else answers)

    def end_by(self, closes_at: datetime | None) -> None:
        self.deadline = min(filter(None, [self.clock_ends_at, closes_at]), default=None)

    def is_late_at(self, moment: datetime) -> bool:
        return self.deadline is not None and self.deadline <= moment

    @property
    def is_late(self) -> bool:
        return self.is_late_at(timezone.now())

    @property
    def timed_out(self) -> bool:
        return self.deadline is not None and self.submitted_at == self.deadline

    @property
    def counts(self) -> bool:
        """One whose questions are all void has no score, and uses up no attempt."""
        return self.possible > 0

    @property
    def score(self) -> Fraction:
        """From 0 to 1."""
        return self.earned / self.possible if self.counts else Fraction(0)

    @property
    def percent(self) -> str:
        return number_format(percent(self.score))

    @property
    def points(self) -> str:
        earned, possible = number_format(points(self.earned)), number_format(points(self.possible))
        return gettext("%(earned)s of %(possible)s") % {"earned": earned, "possible": possible}


class Answer(models.Model):
    """A question as one attempt showed it, what was given, and its mark."""

    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="answers", db_index=False)
    version = models.ForeignKey(QuestionVersion, models.RESTRICT, related_name="answers")
    position = models.PositiveIntegerField(help_text="The version's place in its revision.")
    order = models.JSONField(default=list, help_text="Indexes of the choices, as shown.")
    response = models.JSONField(default=list, help_text="As the question's kind reads it.")
    given_at = models.DateTimeField(null=True, blank=True)
    flagged = models.BooleanField(default=False)
    flagged_at = models.DateTimeField(null=True, blank=True)

    credit = FractionField(default=0, help_text="From 0 to 1, of the question's points.")
    voided = models.BooleanField(default=False)
    correction = models.ForeignKey(
        Correction, models.RESTRICT, null=True, blank=True, related_name="+", db_index=False
    )
    accepted = models.JSONField(default=list, help_text="The parts that an acceptance made right.")
    overridden = models.BooleanField(default=False, help_text="Staff have set the credit.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["attempt", "position"], name="one_answer_per_place")
        ]
        indexes = [
            models.Index(
                fields=["correction"], condition=Q(correction__isnull=False), name="corrected"
            )
        ]

    def __str__(self) -> str:
        return f"Answer {self.position + 1}"

    @property
    def right(self) -> bool:
        return self.credit == 1

    @property
    def values(self) -> list[str]:
        """What the form sends for it."""
        return self.version.kind.values(self.response, self.order)

    @property
    def is_complete(self) -> bool:
        return self.version.kind.is_complete(self.response)

    @property
    def question_id(self) -> int:
        """The question that it counts as an answer to."""
        return (self.correction.source if self.correction else self.version).question_id

    @property
    def keyed(self) -> document.Question:
        """The question as it was shown, with the key that counts."""
        if self.correction is None:
            return self.version.content
        return self.version.kind.corrected(self.correction.content, self.response)

    @property
    def worth(self) -> Fraction:
        return read_fraction(str((self.correction or self.version).content.points))


class Result(models.Model):
    """What a learner's submitted attempts at a quiz come to, whether or not it is published.

    `quizzes.results` alone writes it. Scores run from 0 to 1, and are null if no attempt counts.
    """

    learner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="results", db_index=False
    )
    lesson = models.ForeignKey(Lesson, models.RESTRICT, related_name="results", db_index=False)
    attempts = models.PositiveIntegerField(default=0, help_text="Those that count.")
    first = FractionField(null=True, blank=True)
    best = FractionField(null=True, blank=True)
    first_share = models.FloatField(null=True, blank=True, help_text="The same, for SQL.")
    best_share = models.FloatField(null=True, blank=True, help_text="The same, for SQL.")
    passed = models.BooleanField(default=False)
    first_attempt = models.ForeignKey(
        Attempt, models.CASCADE, null=True, blank=True, related_name="+"
    )
    sheet = models.BigIntegerField(default=0, help_text="A digest of that attempt's answers.")
    marked_at = models.DateTimeField(help_text="The latest submission or regrade.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["learner", "lesson"], name="one_result")]
        indexes = [
            # Reports read this index alone.
            models.Index(
                fields=[
                    *("lesson", "learner", "first_share", "best_share", "passed"),
                    *("sheet", "first_attempt"),
                ],
                name="quiz_results",
            ),
            models.Index(fields=["marked_at"], name="latest_results"),
        ]

    def __str__(self) -> str:
        return f"{self.learner} at {self.lesson}"


class Override(models.Model):
    """Who set an answer's mark, and why. Without a credit, they gave it back to the key."""

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="overrides")
    credit = FractionField(null=True, blank=True)
    reason = models.CharField(max_length=300)
    instructor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.reason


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
    question = models.ForeignKey(Question, models.CASCADE, related_name="cards")
    schedule = models.JSONField(help_text="The fsrs library's state.")
    due_at = models.DateTimeField()
    answered_at = models.DateTimeField()
    known = models.BooleanField(help_text="Right when last asked without the key fresh in mind.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["learner", "question"], name="one_card")]
        indexes = [
            # Readiness reads this index alone.
            models.Index(
                fields=["learner", "question", "known", "due_at", "answered_at"], name="readiness"
            )
        ]

    def __str__(self) -> str:
        return f"{self.question}, due {self.due_at:%Y-%m-%d}"
