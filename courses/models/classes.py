"""Who is in a course, and the times that apply to them."""

from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from courses.models.content import Content, Course, Lesson, Module


class CourseClass(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="classes")
    name = models.CharField(max_length=100)
    join_token = models.CharField(max_length=64, blank=True, db_index=True)
    simulated = models.BooleanField(default=False)
    time_zone = models.CharField(max_length=64, default="UTC", help_text="Of its schedule.")

    class Meta:
        ordering = ["name"]
        verbose_name = "class"
        verbose_name_plural = "classes"
        constraints = [models.UniqueConstraint(fields=["course", "name"], name="class_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)


class Role(models.Model):
    """A person's place in a course. An instructor with a class teaches that class alone."""

    class Kind(models.TextChoices):
        AUTHOR = "author"
        INSTRUCTOR = "instructor"
        LEARNER = "learner"
        GUEST = "guest"  # sees what a class sees, and is in no report

    course = models.ForeignKey(Course, models.CASCADE, related_name="roles")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="roles")
    kind = models.CharField(max_length=10, choices=Kind)
    course_class = models.ForeignKey(
        CourseClass, models.CASCADE, null=True, blank=True, related_name="roles"
    )
    student_id = models.CharField(max_length=64, blank=True, help_text="As the roster gave it.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["course", "user", "kind"],
                condition=Q(course_class=None) | Q(kind="learner"),
                name="one_role_of_a_kind_per_course",
            ),
            models.UniqueConstraint(
                fields=["course_class", "user", "kind"], name="one_role_of_a_kind_per_class"
            ),
            models.CheckConstraint(
                condition=Q(kind="instructor")
                | Q(kind="author", course_class=None)
                | Q(kind__in=["learner", "guest"], course_class__isnull=False),
                name="learners_have_a_class_and_authors_none",
            ),
        ]
        indexes = [
            # Finds a course's few staff among its many learners, and counts its classes.
            models.Index(fields=["course", "kind", "course_class", "user"], name="places"),
            # Without it, SQLite reads all of the one above to find some learners' classes.
            models.Index(fields=["course", "kind", "user", "course_class"], name="classes_of"),
        ]

    def __str__(self) -> str:
        return f"{self.user}, {self.kind} of {self.course_class or self.course}"


class Window(Content):
    """When a module opens and is due, or a lesson's quiz opens and closes.

    It is a class's, or for a quiz one learner's own, whose blanks follow their class.
    """

    course = models.ForeignKey(Course, models.CASCADE, related_name="windows")
    course_class = models.ForeignKey(
        CourseClass, models.CASCADE, null=True, blank=True, related_name="windows"
    )
    learner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="windows"
    )
    module = models.ForeignKey(
        Module, models.CASCADE, null=True, blank=True, related_name="windows"
    )
    lesson = models.ForeignKey(
        Lesson, models.CASCADE, null=True, blank=True, related_name="windows"
    )
    opens_at = models.DateTimeField(null=True, blank=True)
    ends_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course_class", "module"], name="one_module_window"),
            models.UniqueConstraint(fields=["course_class", "lesson"], name="one_quiz_window"),
            models.UniqueConstraint(fields=["learner", "lesson"], name="one_own_window"),
            models.CheckConstraint(
                condition=Q(course_class__isnull=False, learner=None)
                | Q(course_class=None, learner__isnull=False, module=None),
                name="window_of_a_class_or_a_learner",
            ),
            models.CheckConstraint(
                condition=Q(module__isnull=False, lesson=None)
                | Q(module=None, lesson__isnull=False),
                name="window_for_a_module_or_a_quiz",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.module or self.lesson} for {self.course_class or self.learner}"


class ExtraTime(Content):
    """A learner's standing allowance, on every timed quiz of a course."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="extra_times")
    learner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="extra_times", db_index=False
    )
    percent = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["learner", "course"], name="one_extra_time")]

    def __str__(self) -> str:
        return f"{self.percent}% more time for {self.learner}"
