"""What is kept beside a course for its authors: typing, and what imports and exports need."""

from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from courses.models import Asset, Course, Lesson, Revision
from formats.folders.course import CourseState, LessonState, ModuleState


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
    """What an export held, or what one copy of a course's files held at its last import.

    An import tells the author's changes from the site's by comparing both with this.
    """

    PLAIN = ""  # files that name no export
    BUNDLED = "bundled"
    SINGLE = "single"  # lessons that were imported one at a time
    UNMARKED = (PLAIN, BUNDLED)

    course = models.ForeignKey(Course, models.CASCADE, related_name="baselines")
    name = models.CharField(max_length=20, help_text="PLAIN, BUNDLED, SINGLE or an export's mark.")
    sender = models.CharField(max_length=30, blank=True, help_text="Who imported the copy.")
    place = models.CharField(max_length=64, blank=True, help_text="The digest of its path on disk.")
    state = models.JSONField()
    files = models.JSONField(help_text="Each file's digest.")
    former = models.JSONField(default=dict, help_text="Each value that its imports have replaced.")
    provenance = models.JSONField(default=dict, help_text="What the disk and git told of it.")
    imported_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "name", "sender", "place"], name="one_copy")
        ]

    def __str__(self) -> str:
        return f"{self.course} {self.name}"

    def read(self, texts: dict[str, str]) -> CourseState:
        """`texts` are by their digest. A lesson whose text is not among them gets an empty one."""
        modules = {key: ModuleState(**fields) for key, fields in self.state["modules"]}
        state = CourseState(self.state["settings"], modules, {}, self.state["assets"], self.files)
        for key, stored in self.state["lessons"]:
            fields = stored | {"source": texts.get(stored["digest"], "")}
            del fields["digest"]
            state.lessons[key] = LessonState(**fields)
        return state


class RemovedAsset(models.Model):
    """An asset that has left the course's files, and stays because an old revision shows it."""

    asset = models.OneToOneField(Asset, models.CASCADE, related_name="removal")
    former_path = models.TextField(blank=True, help_text="If another picture has taken its name.")
    replaced_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return str(self.asset)


class EarlierVersion(models.Model):
    """A course's description or its cover, which was replaced or lost a clash."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="earlier_versions")
    description = models.TextField(blank=True)
    cover = models.ForeignKey(Asset, models.CASCADE, null=True, blank=True, related_name="+")
    note = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.course}: {self.note}"


class Original(models.Model):
    """An imported file as it was, so that an export can give it back. Never served."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="originals")
    path = models.TextField()
    data = models.BinaryField()
    digest = models.CharField(max_length=64)
    questions = models.TextField(blank=True, help_text="A question bank as Markdown.")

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


class Staging(models.Model):
    """Marks a course that is none: it holds an import or a copy until all of it is written."""

    ABANDONED_AFTER = timedelta(days=1)

    course = models.OneToOneField(Course, models.CASCADE, related_name="staging")
    copy_of = models.ForeignKey(Course, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Import begun at {self.created_at}"

    def may_be_cleared(self) -> bool:
        """Whether it could be taken for abandoned, as after the machine has slept."""
        return self.created_at < timezone.now() - self.ABANDONED_AFTER / 2
