"""An author's text on its way from the keyboard to a revision, with nothing lost on the way."""

from dataclasses import dataclass

from django.db import transaction

from accounts.models import User
from authoring.checks.targets import check_hidden_links
from authoring.editing.consequences import Consequence, consequences_of
from authoring.editing.links import hidden_lessons
from authoring.editing.rewriting import without_draft
from authoring.linting import lint_lesson
from authoring.models import WorkingCopy
from authoring.publishing import (
    Overtaken,
    publish_revision,
    read_source,
    render_again,
    save_revision,
    store_rendering,
)
from courses.locks import lock_course
from courses.models import Lesson, Revision
from courses.paths import CourseFiles
from formats.folders.state import digest_of
from markup.document import Document
from markup.source import normalise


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


def read(lesson: Lesson, source: str) -> Document:
    """Render a text as this lesson, with what `parley lint` would find and what the site knows."""
    files = CourseFiles(lesson.course)
    document = read_source(source, lesson.path, files)
    hidden = hidden_lessons(lesson.course, lesson)
    document.problems += check_hidden_links(document, lesson.path, files, hidden)
    document.problems = lint_lesson(document, lesson.path, files)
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
    # Counting a large course's answers takes too long to do while others wait to write.
    consequences = [] if document.errors else consequences_of(draft.lesson, document)
    return _publish(draft, document, may=agreement(consequences) in ("", agreed))


@transaction.atomic
def _publish(draft: Draft, document: Document, *, may: bool) -> bool:
    lesson = draft.lesson
    unchanged = not draft.changed
    save_draft(draft, document)
    if document.errors:
        return False
    if lesson.published_id == draft.base.pk and not document.front.draft:
        return True
    if not may:
        return False
    if document.front.draft:
        draft.source = without_draft(draft.source)
        document = read(lesson, draft.source)
        save_draft(draft, document)
    elif unchanged:
        # Images and linked lessons may have changed since this revision was saved.
        render_again(draft.base, CourseFiles(lesson.course))
        draft.base.refresh_from_db()
    draft.base.lesson = lesson
    publish_revision(draft.base, document)
    return True


def outruns_withdrawn(draft: Draft) -> bool:
    """Say whether publishing would bring a lesson back with a draft that was waiting."""
    withdrawn = draft.lesson.withdrawn
    if withdrawn is None:
        return False
    return normalise(withdrawn.source) not in (draft.source, normalise(draft.base.source))


@transaction.atomic
def publish_again(lesson: Lesson) -> None:
    """Show learners what they last saw. A later draft stays a draft."""
    lock_lesson(lesson)
    if revision := lesson.withdrawn:
        revision.lesson = lesson
        document = read(lesson, revision.source)
        store_rendering(revision, document)
        publish_revision(revision, document)
    elif lesson.published_id is None:
        raise ValueError("Publish it from the editor.")


@transaction.atomic
def restore_revision(revision: Revision, author: User, note: str, seen: int = 0) -> None:
    """Make an earlier text the latest draft. What the author was typing enters the history.

    `seen` is the id of the latest revision that the author knows of.
    """
    lesson = revision.lesson
    lock_lesson(lesson)
    restored = normalise(latest_of(lesson).source) == normalise(revision.source)
    if seen and seen != lesson.latest_id and not restored:
        raise Overtaken
    draft = open_draft(lesson, author)
    for source, why in (draft.source, "Typed before a restore"), (revision.source, note):
        draft.source, draft.base = normalise(source), latest_of(lesson)
        if draft.changed:
            save_revision(lesson, source, read(lesson, source), author, why)
    lesson.working_copies.filter(author=author).delete()
