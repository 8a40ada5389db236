"""Writing the bulk of an import where nobody sees it: into a course of its own.

That takes many short transactions. `storing` then moves the rows to the real course in one.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from secrets import token_hex

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from authoring.deleting import FILE_WEIGHT, delete_content
from authoring.models import Original, Staging
from authoring.publishing import publish_revision, save_revision, unpublish_lesson
from authoring.sync.planning import Plan
from authoring.sync.rendering import Progress
from courses.models import Asset, AssetBytes, Course, Lesson, Module, Revision
from courses.pacing import Pace
from formats.folders.names import name_of, title_from
from formats.folders.state import LessonState
from markup.document import Document
from quizzes.models import Question
from quizzes.questions import match_questions, reworded, store_versions

TEXT_FIELDS = ["title", "latest_id", "published_id", "withdrawn_id"]
LESSON_WEIGHT = 5_000  # an empty lesson takes as long to write as so many characters
ABANDONED_AFTER = timedelta(days=1)


@dataclass
class Stage:
    """Lessons are held by their key in the plan, which for one that the site has is its id."""

    course: Course
    module: Module
    lessons: dict[int, Lesson] = field(default_factory=dict)  # stand-ins, with the key as slug
    reworded: list[Question] = field(default_factory=list)
    rerendered: dict[int, int] = field(default_factory=dict)  # a revision whose text stays


@contextmanager
def new_stage() -> Iterator[Stage]:
    with transaction.atomic():
        course = Course.objects.create(slug=f"import-{token_hex(8)}", title="Import", archived=True)
        staging = Staging.objects.create(course=course)
        module = course.modules.create(unpublished=True)
    try:
        yield Stage(course, module)
    finally:
        if Staging.objects.filter(pk=staging.pk).exists():  # or it has become a new course
            delete_content(course)


def abandoned_stages() -> QuerySet[Course]:
    """Those of imports that were killed."""
    return Course.objects.filter(staging__created_at__lt=timezone.now() - ABANDONED_AFTER)


def stage_files(stage: Stage, plan: Plan, progress: Progress) -> None:
    files: list[AssetBytes | Original] = [*_assets(stage, plan), *_originals(stage, plan)]
    pace, done = Pace(least=100 * FILE_WEIGHT), 0
    for batch in pace.batches(files, lambda file: len(file.data) + FILE_WEIGHT):
        progress("Files stored", done, len(files))
        with pace.writing():
            for file in batch:
                if isinstance(file, AssetBytes):
                    file.asset.save()
                file.save()
        done += len(batch)


def _assets(stage: Stage, plan: Plan) -> Iterator[AssetBytes]:
    for path, digest in plan.merge.result.assets.items():
        if plan.merge.site.assets.get(path) != digest:
            asset = Asset(course=stage.course, path=path, digest=digest)
            asset.width, asset.height = plan.renderings.files.sizes[path]
            yield AssetBytes(asset=asset, data=plan.folder.assets[path])


def _originals(stage: Stage, plan: Plan) -> Iterator[Original]:
    """Only what these files changed, since the others may have come in newer from elsewhere."""
    folder, base = plan.folder, plan.merge.base.files
    stored = dict(plan.course.originals.values_list("path", "digest")) if plan.course.pk else {}
    for path, data in folder.originals.items():
        digest, questions = folder.state.files[path], folder.questions.get(path, "")
        if digest not in (base.get(path), stored.get(path)):
            yield Original(
                course=stage.course, path=path, data=data, digest=digest, questions=questions
            )


def stage_lessons(
    stage: Stage, plan: Plan, rows: dict[int, Lesson], author: User | None, progress: Progress
) -> None:
    """`rows` are the site's lessons. Every new lesson has been rendered, so it is among these."""
    made, states = plan.renderings, plan.merge.result.lessons
    keys = [k for k in states if k in made.lessons or k in made.drafts or k in made.history]
    pace = Pace(least=2 * LESSON_WEIGHT)
    for batch in pace.batches(keys, lambda key: len(states[key].source) + LESSON_WEIGHT):
        progress("Lessons stored", len(stage.lessons), len(keys))
        with pace.writing():
            for key in batch:
                stage.lessons[key] = _stand_in(stage, key, states[key], rows.get(key))
                _write_texts(stage, plan, key, rows.get(key), author)


def _stand_in(stage: Stage, key: int, state: LessonState, real: Lesson | None) -> Lesson:
    texts = {name: getattr(real, name) for name in TEXT_FIELDS} if real else {}
    return stage.course.lessons.create(
        module=stage.module,
        slug=str(key),
        path=state.path,
        attachments=state.attachments,
        **texts or {"title": _title(state)},
    )


def _title(lesson: LessonState) -> str:
    """For a lesson whose source gives none."""
    return title_from(name_of(lesson.path)) or lesson.slug


def _write_texts(
    stage: Stage, plan: Plan, key: int, real: Lesson | None, author: User | None
) -> None:
    """Oldest first: the files' own text if it was merged or lost, the lesson's, and its draft.

    What they make of `TEXT_FIELDS` is read from the stand-in as it is in memory.
    """
    old, new = plan.merge.site.lessons.get(key), plan.merge.result.lessons[key]
    lesson, note = stage.lessons[key], "Imported"
    if document := plan.renderings.history.get(key):
        before = lesson.latest_id, lesson.title
        save_revision(lesson, plan.merge.history[key], document, author, "As it was in the files")
        lesson.latest_id, lesson.title = before
        note = "Merged in an import"
    if document := plan.renderings.lessons.get(key):
        if not document.title and old and (old.path, old.digest) != (new.path, new.digest):
            lesson.title = _title(new)
        shown_id = lesson.published_id or lesson.withdrawn_id or lesson.latest_id
        if new.unpublished:
            unpublish_lesson(lesson)
        if old and old.digest == new.digest and shown_id:
            stage.rerendered[key] = shown_id
        else:
            revision = save_revision(lesson, new.source, document, author, note)
            if lesson.withdrawn_id:
                # The text that was replaced must not be the one that "Publish again" brings back.
                lesson.withdrawn = revision if new.draft else None
            if not new.unpublished:
                if real:
                    _keep_identities(stage, real, revision, document)
                publish_revision(revision, document)
    if document := plan.renderings.drafts.get(key):
        save_revision(lesson, new.draft, document, author, "Merged in an import")


def _keep_identities(stage: Stage, real: Lesson, revision: Revision, document: Document) -> None:
    """The stand-in has no earlier questions, so the real lesson's are the ones to match."""
    if document.questions:
        questions = match_questions(real, document.questions)
        stage.reworded += reworded(real, questions)
        store_versions(revision, questions, document.questions)
