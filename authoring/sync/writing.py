"""Writing an import, all or nothing.

The bulk goes into a hidden course, in many short transactions. One more moves it to the real one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from django.db import IntegrityError, transaction
from django.db.models import BigIntegerField, OuterRef, Q, Subquery, TextField, Value
from django.db.models.functions import Cast, Concat

from authoring import publishing
from authoring.course_history import keep_not_taken, keep_replaced
from authoring.deleting import FILE_WEIGHT
from authoring.earlier_files import files_of_history, retire_files
from authoring.publishing import Overtaken, Progress
from authoring.sync.baselines import Copy
from authoring.sync.merging import Merge
from authoring.sync.rendering import Pages
from courses.assets import add_asset
from courses.models import AssetUse, Course, Lesson, Module, OldAddress, Revision, Section
from courses.pacing import Pace
from formats.folders.names import name_of, title_from
from markup.document import Document
from quizzes.models import Question, QuestionVersion
from quizzes.questions import QuestionRows, prepare_questions, save_wordings

Row = TypeVar("Row", Lesson, Module)

MODULE_FIELDS = ["position", "path", "title", "unpublished", "archived"]
PLACE_FIELDS = ["course", "module", "position", "path", "slug", "archived", "attachments"]
TEXT_FIELDS = ["title", "latest_id", "published_id", "withdrawn_id"]
LESSON_WEIGHT = 5_000  # an empty lesson takes as long to write as so many characters
SPARE_NAME = Concat(Value("/"), Cast("pk", TextField()))  # no slug and no path is like it


@dataclass
class Texts:
    """A lesson's new revisions, oldest first, which are rendered before the lock is taken."""

    files: Document | None = None  # the files' own text, if it was merged or lost
    shown: Document | None = None
    questions: QuestionRows | None = None  # if that is published
    draft: Document | None = None


class Writer:
    """Each lesson that changes has a stand-in on the `stage`, with its id as the slug."""

    def __init__(self, copy: Copy, merge: Merge, pages: Pages, stage: Course) -> None:
        self.copy, self.merge, self.pages, self.stage = copy, merge, pages, stage
        self.course, self.site, self.result = copy.course, merge.site, merge.result
        self.rows = Lesson.objects.filter(course=self.course.pk).in_bulk()
        self.stand_ins: dict[int, Lesson] = {}
        self.rewritten: set[int] = set()  # lessons that show a new revision
        self.reworded: list[Question] = []

    def write(self, progress: Progress, seal: Callable[[], object]) -> None:
        """Raises Overtaken if the course has changed. `seal` may raise to undo the import."""
        version = self.course.version if self.course.pk else None
        stored = Course.objects.filter(slug=self.course.slug).values_list("version", flat=True)
        # A file that is taken from under a link must stop being served, so it cannot stay.
        retired = files_of_history(self.course, self.site, self.result)
        retired -= self.pages.linked().keys() - self.result.assets.keys()
        try:
            self._stage_files(progress)
            self._stage_lessons(progress)
            with transaction.atomic():
                is_stale = self.stage.staging.may_be_cleared()
                if is_stale or stored.select_for_update(no_key=True).first() != version:
                    raise Overtaken
                self._move_in(retired)
                seal()
        except IntegrityError:
            if stored.first() == version:
                raise
            raise Overtaken from None  # Someone has taken the slug, or is deleting the course.

    def _stage_files(self, progress: Progress) -> None:
        folder, base = self.copy.folder, self.copy.base
        paths = [path for path, _ in self.result.assets.items() - self.site.assets.items()]
        # An original that these files did not change may have come in newer from elsewhere.
        paths += [x for x in folder.originals if folder.state.files[x] != base.files.get(x)]
        data, pace, done = folder.assets | folder.originals, Pace(least=100 * FILE_WEIGHT), 0
        for batch in pace.batches(paths, lambda path: len(data[path]) + FILE_WEIGHT):
            progress("Files stored", done, len(paths))
            done += len(batch)
            with pace.writing():
                for path in batch:
                    self._stage_file(path, data[path], folder.state.files[path])

    def _stage_file(self, path: str, data: bytes, digest: str) -> None:
        if path in self.copy.folder.originals:
            questions = self.copy.folder.questions.get(path, "")
            self.stage.originals.create(path=path, data=data, digest=digest, questions=questions)
        else:
            add_asset(self.stage, path, data, digest, self.pages.files.sizes[path])

    def _stage_lessons(self, progress: Progress) -> None:
        lessons, module = self.result.lessons, self.stage.modules.create()
        changed = {key for key, lesson in lessons.items() if lesson != self.site.lessons.get(key)}
        keys = sorted(changed.union(self.merge.history), key=abs)
        pace = Pace(least=2 * LESSON_WEIGHT)
        for batch in pace.batches(keys, lambda key: len(lessons[key].source) + LESSON_WEIGHT):
            progress("Lessons stored", len(self.stand_ins), len(keys))
            texts = {key: self._new_texts(key) for key in batch}
            with pace.writing():
                for key in batch:
                    self.stand_ins[key] = self._stage_lesson(key, module, texts[key])

    def _new_texts(self, key: int) -> Texts:
        old, new, row = self.site.lessons.get(key), self.result.lessons[key], self.rows.get(key)
        read = partial(publishing.read_source, path=new.path, files=self.pages.files)
        texts = Texts(files=read(self.merge.history[key]) if key in self.merge.history else None)
        appears = row and not new.unpublished and _is_unseen(row)
        if not old or old.source != new.source or appears:
            texts.shown = self.pages.lessons[key]
            if not new.unpublished:
                texts.questions = prepare_questions(row, texts.shown.questions)
        if old and new.draft and (texts.shown or old.draft != new.draft):
            texts.draft = read(new.draft)
        return texts

    def _stage_lesson(self, key: int, module: Module, texts: Texts) -> Lesson:
        old, new, author = self.site.lessons.get(key), self.result.lessons[key], self.copy.author
        kept = {name: getattr(self.rows[key], name) for name in TEXT_FIELDS if key in self.rows}
        lesson = Lesson(course=self.stage, module=module, slug=str(key), **kept)
        lesson.path, lesson.attachments = new.path, new.attachments
        is_rewritten = not old or (old.path, old.source) != (new.path, new.source)
        if is_rewritten and not self.pages.lessons[key].title:
            lesson.title = title_from(name_of(new.path)) or new.slug
        lesson.save()
        if texts.files:
            note, before = "As it was in the files", (lesson.latest_id, lesson.title)
            publishing.save_revision(lesson, self.merge.history[key], texts.files, author, note)
            lesson.latest_id, lesson.title = before
        if new.unpublished:
            publishing.unpublish_lesson(lesson)
        elif lesson.withdrawn_id and not texts.shown:
            lesson.published_id, lesson.withdrawn_id = lesson.withdrawn_id, None
            lesson.title = lesson.live_revision.title
        if texts.shown:
            self.rewritten.add(key)
            note = "Merged in an import" if texts.files else "Imported"
            revision = publishing.save_revision(lesson, new.source, texts.shown, author, note)
            # The text that was replaced must not be the one that "Publish again" brings back.
            lesson.withdrawn = revision if lesson.withdrawn_id and new.draft else None
            if texts.questions:
                self.reworded += texts.questions.reworded
                texts.questions.reworded.clear()  # These are the real lesson's, so they wait.
                publishing.publish_revision(revision, texts.shown, texts.questions)
        if texts.draft:
            publishing.save_revision(lesson, new.draft, texts.draft, author, "Merged in an import")
        return lesson

    def _move_in(self, retired: set[str]) -> None:
        course = self.course
        for name, value in self.result.settings.items():
            setattr(course, name, value)
        if course.pk is None and self.copy.author:
            publishing.create_course(course, self.copy.author)
        course.save()
        modules = {
            key: Module(key if key > 0 else None, course=course, position=position, **vars(state))
            for position, (key, state) in enumerate(self.result.modules.items())
        }
        _save_all(Module, list(modules.values()), MODULE_FIELDS)
        module_ids = {key: module.pk for key, module in modules.items()}
        self._move_lessons(module_ids)
        self._move_texts()
        keep_replaced(course, self.site, self.result)
        self._move_files(retired)
        keep_not_taken(course, self.copy.folder, self.copy.base, self.result)
        if self.pages.description:
            publishing.describe_course(course, course.description, self.pages.description)
        self.copy.record(module_ids, {key: x.pk for key, x in self.stand_ins.items() if key < 0})

    def _move_lessons(self, module_ids: dict[int, int]) -> None:
        """A new lesson is its stand-in, moved."""
        renamed = [x for key, x in self.rows.items() if x.slug != self.result.lessons[key].slug]
        # Two lessons may be swapping slugs, so each lets go of its own first.
        self.course.lessons.filter(pk__in=[row.pk for row in renamed]).update(slug=SPARE_NAME)
        addresses = OldAddress.objects.filter(lesson__course=self.course)
        addresses.filter(slug__in=[row.slug for row in renamed]).delete()
        OldAddress.objects.bulk_create(OldAddress(lesson=row, slug=row.slug) for row in renamed)
        changed = []
        for module, members in self.result.lessons_by_module().items():
            for position, key in enumerate(members):
                lesson, state = self.stand_ins.get(key) or self.rows[key], self.result.lessons[key]
                if key in self.stand_ins or lesson.position != position:
                    lesson.pk, lesson.course = key if key > 0 else lesson.pk, self.course
                    lesson.module_id, lesson.position = module_ids[module], position
                    lesson.slug, lesson.archived = state.slug, state.archived
                    changed.append(lesson)
        _save_all(Lesson, changed, PLACE_FIELDS + TEXT_FIELDS)
        addresses.filter(slug__in=self.course.lessons.values("slug")).delete()

    def _move_texts(self) -> None:
        """From the stand-ins that are left to the lessons that they stand for."""
        stand_ins = self.stage.lessons.annotate(real_id=Cast("slug", BigIntegerField()))
        published_anew = stand_ins.filter(published__lesson__course=self.stage).values("real_id")
        for index in Section.objects, AssetUse.objects:
            index.filter(lesson__in=published_anew).delete()
        AssetUse.objects.filter(course=self.stage).update(course=self.course)
        real = Subquery(stand_ins.filter(pk=OuterRef("lesson")).values("real_id"))
        for rows in Revision.objects, Question.objects, Section.objects, AssetUse.objects:
            rows.filter(lesson__in=self.stage.lessons.all()).update(lesson=real)
        save_wordings(self.reworded)
        relinked = self.course.lessons.filter(pk__in=self.pages.lessons.keys() - self.rewritten)
        publishing.outdate_renderings(relinked)

    def _move_files(self, retired: set[str]) -> None:
        """Files that leave go to the stage, and are deleted with it once the lock is free."""
        course, stage = self.course, self.stage
        retire_files(course, retired, self.result.assets, stage.staging.created_at)
        gone = self.site.assets.keys() - self.result.assets.keys() - retired
        leaving = Q(path__in=gone) | Q(path__in=stage.assets.values("path"))
        course.assets.filter(leaving).update(course=stage, path=SPARE_NAME)
        stage.assets.exclude(path__startswith="/").update(course=course)
        gone = self.copy.base.files.keys() - self.copy.folder.originals.keys()
        leaving = Q(path__in=gone) | Q(path__in=stage.originals.values("path"))
        course.originals.filter(leaving).only("pk").delete()
        stage.originals.update(course=course)


def _is_unseen(lesson: Lesson) -> bool:
    """Otherwise its revision is published again, and keeps the corrections of its questions."""
    versions = QuestionVersion.objects.filter(revision=lesson.withdrawn_id)
    return lesson.published_id is None and not versions.exists()


def _save_all(model: type[Row], rows: list[Row], fields: list[str]) -> None:
    model.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["id"], update_fields=fields
    )
