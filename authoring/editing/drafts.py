"""An author's text on its way from the keyboard to a revision, with nothing lost on the way."""

from dataclasses import dataclass

from django.db import transaction

from accounts.models import User
from authoring.checks.targets import check_hidden_links
from authoring.earlier_files import with_own_files
from authoring.editing.consequences import Consequence, consequences_of
from authoring.editing.front_matter import with_setting
from authoring.editing.links import hidden_lessons
from authoring.linting import lint_lesson
from authoring.models import WorkingCopy
from authoring.publishing import (
    Overtaken,
    publish_revision,
    read_source,
    save_revision,
    store_rendering,
)
from courses.links import CourseFiles
from courses.locks import lock_course
from courses.models import Lesson, Revision
from formats.folders.course import digest_of
from markup.document import Document
from markup.source import normalise
from quizzes.questions import prepare_questions


@dataclass
class Draft:
    """The text in one tab.

    `stamp` names the working copy that the tab last read or wrote, so that it never
    overwrites what the same author has typed in another.
    """

    lesson: Lesson
    author: User
    source: str
    base: Revision
    stamp: str = ""

    @property
    def changed(self) -> bool:
        return self.source != normalise(latest_of(self.lesson).source)

    @property
    def overtaken(self) -> bool:
        latest = normalise(latest_of(self.lesson).source)
        return latest not in (self.source, normalise(self.base.source))


def latest_of(lesson: Lesson) -> Revision:
    assert lesson.latest is not None
    return lesson.latest


def lock_lesson(lesson: Lesson) -> None:
    lock_course(lesson.course)
    lesson.refresh_from_db(fields=["latest", "published", "withdrawn", "title", "slug", "path"])


def read_lesson(lesson: Lesson, source: str) -> Document:
    """Render a text as this lesson, with what `parley lint` would find and what the site knows."""
    files = CourseFiles(lesson.course)
    document = read_source(source, lesson.path, files)
    hidden = hidden_lessons(lesson.course, lesson)
    document.problems += check_hidden_links(document, files, hidden)
    document.problems = lint_lesson(document, files)
    return document


def open_draft(lesson: Lesson, author: User) -> Draft:
    """Return what the author last typed here, or else the latest revision."""
    if copy := lesson.working_copies.filter(author=author).select_related("base").first():
        return Draft(lesson, author, copy.source, copy.base, digest_of(copy.source))
    latest = latest_of(lesson)
    return Draft(lesson, author, normalise(latest.source), latest)


@transaction.atomic
def autosave(draft: Draft) -> bool:
    """Store the text as its author's working copy, unless that holds another tab's text."""
    lock_lesson(draft.lesson)
    if not draft.changed:
        # This tab may have saved the text itself, and never had the reply.
        draft.base = latest_of(draft.lesson)
    copies = draft.lesson.working_copies.filter(author=draft.author)
    stored = copies.values_list("source", flat=True).first()
    if stored is not None and stored != draft.source and digest_of(stored) != draft.stamp:
        return not draft.changed
    if draft.changed and draft.source != normalise(draft.base.source):
        values = {"source": draft.source, "base": draft.base}
        WorkingCopy.objects.update_or_create(values, lesson=draft.lesson, author=draft.author)
        draft.stamp = digest_of(draft.source)
    else:
        copies.delete()
        draft.stamp = ""
    return True


def discard(draft: Draft) -> None:
    """Go back to the latest revision."""
    draft.base = latest_of(draft.lesson)
    draft.source = normalise(draft.base.source)
    autosave(draft)


@transaction.atomic
def save_draft(draft: Draft, document: Document, note: str = "") -> None:
    """Make a revision of the text, which `document` is read from, if it has changed."""
    lock_lesson(draft.lesson)
    if draft.overtaken:
        raise Overtaken
    if draft.changed:
        save_revision(draft.lesson, draft.source, document, draft.author, note)
    draft.base = latest_of(draft.lesson)
    autosave(draft)


def agreement(consequences: list[Consequence]) -> str:
    """Name the weighty consequences, so that a yes holds only for those that were shown."""
    weighty = [consequence.text for consequence in consequences if consequence.weighty]
    return digest_of("".join(weighty)) if weighty else ""


def publish_draft(draft: Draft, document: Document, agreed: str = "") -> bool:
    """Save the text, and publish it unless it has errors or consequences not yet `agreed` to."""
    lesson = draft.lesson
    is_edited = draft.changed or document.front.draft
    if document.errors or (lesson.published_id == lesson.latest_id and not is_edited):
        save_draft(draft, document)
        return not document.errors
    if agreement(consequences_of(lesson, document)) not in ("", agreed):
        save_draft(draft, document)
        return False
    if document.front.draft:
        save_draft(draft, document)
        draft.source = with_setting(draft.source, "draft", False)
        document = read_lesson(lesson, draft.source)
    elif not draft.changed:
        # Images and linked lessons may have changed since this revision was saved.
        store_rendering(latest_of(lesson), document)
    before, questions = lesson.published_id, prepare_questions(lesson, document.questions)
    with transaction.atomic():
        save_draft(draft, document)
        draft.base.lesson = lesson
        if lesson.published != draft.base:
            # What was prepared does not hold if someone else has published meanwhile.
            prepared = questions if lesson.published_id == before else None
            publish_revision(draft.base, document, prepared)
    return True


def outruns_withdrawn(draft: Draft) -> bool:
    """Say whether publishing would bring a lesson back with a draft that was waiting."""
    withdrawn = draft.lesson.withdrawn
    if withdrawn is None:
        return False
    return normalise(withdrawn.source) not in (draft.source, normalise(draft.base.source))


def publish_again(lesson: Lesson) -> None:
    """Show learners what they last saw. A later draft stays a draft."""
    if revision := lesson.withdrawn:
        document = read_lesson(lesson, revision.source)
        store_rendering(revision, document)
        questions = prepare_questions(lesson, document.questions)
        with transaction.atomic():
            lock_lesson(lesson)
            if lesson.withdrawn == revision:
                lesson.withdrawn.lesson = lesson
                publish_revision(lesson.withdrawn, document, questions)
    if lesson.published_id is None:
        raise ValueError("Publish it from the editor.")


def restore_revision(revision: Revision, author: User, note: str, seen: int = 0) -> None:
    """Make an earlier text the latest draft. What the author was typing enters the history.

    `seen` is the id of the latest revision that the author knows of.
    """
    lesson, restored = revision.lesson, normalise(with_own_files(revision))
    copies = lesson.working_copies.filter(author=author)
    notes = {copy.source: "Typed before a restore" for copy in copies} | {restored: note}
    documents = {source: read_lesson(lesson, source) for source in notes}
    with transaction.atomic():
        lock_lesson(lesson)
        if seen and seen != lesson.latest_id and normalise(latest_of(lesson).source) != restored:
            raise Overtaken
        for source, document in documents.items():
            if source != normalise(latest_of(lesson).source):
                save_revision(lesson, source, document, author, notes[source])
        copies.filter(source__in=notes).delete()
