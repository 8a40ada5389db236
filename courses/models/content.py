"""What authors write: courses, their modules and lessons, revisions and files."""

import uuid
from functools import cached_property
from operator import attrgetter
from typing import Any, ClassVar, Self

from django.conf import settings
from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone

from courses.parts import Part, decode
from markup.document import Activity, QuizRules


class CourseQuerySet(models.QuerySet["Course"]):
    def update(self, **values: Any) -> int:
        return super().update(**values, version=uuid.uuid4())

    def renew_version(self) -> None:
        self.update()


class Course(models.Model):
    class Access(models.TextChoices):
        PUBLIC = "public", "Anyone"
        SIGNED_IN = "signed-in", "Anyone who is signed in"
        INVITED = "invited", "Only its staff and its classes"

    slug = models.SlugField(max_length=100, unique=True, allow_unicode=True)
    title = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    description_html = models.TextField(blank=True, editable=False)
    summary = models.TextField(blank=True, editable=False)
    access = models.CharField(max_length=10, choices=Access, default=Access.INVITED)
    pass_mark = models.FloatField(default=70)
    sequential = models.BooleanField(default=False)
    topics = models.JSONField(default=dict, blank=True, help_text="Each topic with its weight.")
    language = models.CharField(max_length=35, blank=True, help_text="A BCP 47 tag.")
    cover = models.TextField(blank=True, help_text="The path of one of its pictures.")
    archived = models.BooleanField(default=False, help_text="Closed to all but its staff.")
    # New with each change to the course or its `Content`. It is random, since a counter would
    # come round again after a rollback or a restored backup.
    version = models.UUIDField(default=uuid.uuid4, editable=False)

    objects = CourseQuerySet.as_manager()

    class Meta:
        ordering = ["title"]

    def __str__(self) -> str:
        return self.title

    def save(self, **options: Any) -> None:
        self.version = uuid.uuid4()
        if options.get("update_fields"):
            options["update_fields"] = [*options["update_fields"], "version"]
        super().save(**options)

    def get_absolute_url(self) -> str:
        return reverse("learning:course", args=[self.slug])

    @property
    def cover_url(self) -> str:
        return reverse("learning:file", args=[self.slug, self.cover]) if self.cover else ""


class ContentQuerySet(models.QuerySet[Any]):
    def update(self, **values: Any) -> int:
        with transaction.atomic(savepoint=False):
            self._courses().renew_version()
            return super().update(**values)

    def delete(self) -> tuple[int, dict[str, int]]:
        with transaction.atomic():
            self._courses().renew_version()
            return super().delete()

    def bulk_create(self, objs: Any, *args: Any, **options: Any) -> list[Any]:
        rows = list(objs)
        with transaction.atomic(savepoint=False):
            _courses_of(*rows).renew_version()
            return super().bulk_create(rows, *args, **options)

    def _courses(self) -> CourseQuerySet:
        return Course.objects.filter(pk__in=self.values(self.model.course_lookup))


class Content(models.Model):
    """A row that `courses.cache` may keep, as every way of writing it renews `Course.version`."""

    course_lookup: ClassVar[str] = "course_id"

    objects = ContentQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, **options: Any) -> None:
        with transaction.atomic(savepoint=False):
            _courses_of(self).renew_version()
            super().save(**options)

    def delete(self, *args: Any, **options: Any) -> tuple[int, dict[str, int]]:
        with transaction.atomic():
            _courses_of(self).renew_version()
            return super().delete(*args, **options)


def _courses_of(*rows: Content) -> CourseQuerySet:
    ids = {attrgetter(row.course_lookup.replace("__", "."))(row) for row in rows}
    return Course.objects.filter(pk__in=ids)


class Module(Content):
    """A group of lessons. One without a title holds lessons that stand alone."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="modules")
    title = models.CharField(max_length=200, blank=True)
    path = models.TextField(blank=True, help_text="Its folder in the course files.")
    position = models.PositiveIntegerField(default=0)
    unpublished = models.BooleanField(default=False)
    archived = models.BooleanField(default=False)

    class Meta:
        ordering = ["position", "id"]

    def __str__(self) -> str:
        return self.title


class LessonQuerySet(ContentQuerySet):
    def live(self) -> Self:
        """The lessons that learners see and that progress counts."""
        return self.filter(
            published__isnull=False,
            archived=False,
            module__unpublished=False,
            module__archived=False,
        )

    def in_order(self) -> Self:
        return self.order_by("module__position", "module_id", "position", "id")


class Lesson(Content):
    course = models.ForeignKey(Course, models.CASCADE, related_name="lessons")
    module = models.ForeignKey(Module, models.RESTRICT, related_name="lessons")
    slug = models.SlugField(max_length=200, allow_unicode=True)
    title = models.CharField(max_length=200)
    path = models.TextField(help_text="Its file in the course files. Relative links start here.")
    position = models.PositiveIntegerField(default=0)
    latest = models.ForeignKey("Revision", models.SET_NULL, null=True, blank=True, related_name="+")
    published = models.ForeignKey(
        "Revision", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    # While it is unpublished: what learners last saw, which may be older than `latest`.
    withdrawn = models.ForeignKey(
        "Revision", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    archived = models.BooleanField(default=False)
    attachments = models.JSONField(default=list, blank=True, help_text="Paths of assets.")

    objects = LessonQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "slug"], name="lesson_address")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("learning:lesson", args=[self.course.slug, self.slug])

    @property
    def live_revision(self) -> "Revision":
        assert self.published is not None
        return self.published

    @property
    def language(self) -> str:
        """Of its published text. Blank means that nobody has said."""
        return self.live_revision.language or self.course.language


class OldAddress(models.Model):
    """A slug that a lesson once had, which now redirects to it."""

    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="old_addresses")
    slug = models.SlugField(max_length=200, allow_unicode=True)

    def __str__(self) -> str:
        return self.slug


class Revision(Content):
    """A lesson's source, which never changes, and what it renders to."""

    course_lookup = "lesson__course_id"

    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="revisions")
    source = models.TextField()
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    note = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    renderer_version = models.PositiveIntegerField(db_index=True)
    title = models.CharField(max_length=200)
    topic = models.TextField(blank=True)
    require = models.JSONField(default=list)
    quiz = models.JSONField(default=dict)
    parts = models.JSONField(default=list)  # read it as `body`
    headings = models.JSONField(default=list)
    labs = models.JSONField(default=list)
    question_count = models.PositiveIntegerField(default=0)
    question_sections = models.JSONField(default=dict, help_text="How many under each heading.")
    reading_minutes = models.PositiveIntegerField(default=1)
    exercise_count = models.PositiveIntegerField(default=0)
    has_mcp = models.BooleanField(default=False)
    language = models.CharField(max_length=35, blank=True, help_text="Blank means the course's.")

    def __str__(self) -> str:
        return f"{self.title}, {self.created_at:%Y-%m-%d %H:%M %Z}"

    @cached_property
    def body(self) -> list[Part]:
        return [decode(stored) for stored in self.parts]

    @property
    def activities(self) -> list[Activity]:
        return [part for part in self.body if isinstance(part, Activity)]

    @cached_property
    def rules(self) -> QuizRules:
        return QuizRules(**self.quiz)


class Section(models.Model):
    """The published prose under one heading, kept for search."""

    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="sections")
    anchor = models.TextField(blank=True)
    heading = models.TextField()
    text = models.TextField()
    folded_heading = models.TextField()
    folded_text = models.TextField()

    def __str__(self) -> str:
        return self.heading


class Asset(models.Model):
    """An image or a handout. Never a lesson's source or a question bank."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="assets")
    path = models.TextField()
    digest = models.CharField(max_length=64)
    width = models.PositiveIntegerField(null=True, blank=True)
    height = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "path"], name="asset_path")]

    def __str__(self) -> str:
        return self.path


class AssetBytes(models.Model):
    """Apart from its asset, since SQLite writes a whole row again to change any column."""

    asset = models.OneToOneField(Asset, models.CASCADE, primary_key=True, related_name="bytes")
    data = models.BinaryField()

    def __str__(self) -> str:
        return str(self.asset)


class AssetUse(models.Model):
    """A path that a published lesson or, with no lesson, the course's description points to."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="+")
    lesson = models.ForeignKey(Lesson, models.CASCADE, null=True, related_name="asset_uses")
    path = models.TextField()

    def __str__(self) -> str:
        return self.path
