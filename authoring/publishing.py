"""From Markdown to a revision, and from a revision to the learner's page."""

import re
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import partial
from html import unescape
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Coalesce
from django.template.defaultfilters import truncatechars

from accounts.models import User
from courses.links import CourseFiles
from courses.locks import lock_course
from courses.models import AssetUse, Course, Lesson, Revision, Role
from courses.parts import encode, parts_of
from courses.search import index_lesson
from formats.paths import path_of
from markup.document import Document
from markup.lessons import RENDERER_VERSION, parse_lesson
from playground.activities import check_activities, lab_titles
from quizzes.questions import QuestionRows, prepare_questions, refresh_questions, store_questions

Progress = Callable[[str, int, int], object]  # is told a step, how many are done, and of how many
OUTDATED = 0  # as a renderer's version


def unwatched(step: str, done: int, total: int) -> None:
    """The `Progress` of work that nobody is waiting for."""


class Overtaken(Exception):
    """The site has something newer than what this change began from."""


def may_create_courses(user: User) -> bool:
    return user.is_superuser or user.roles.filter(kind=Role.Kind.AUTHOR).exists()


@transaction.atomic
def create_course(course: Course, founder: User) -> None:
    course.save()
    for kind in Role.Kind.AUTHOR, Role.Kind.INSTRUCTOR:
        course.roles.create(user=founder, kind=kind)


def read_source(source: str, path: str, files: CourseFiles | None = None) -> Document:
    """Render the file at `path` and check its blocks. Without `files`, links stay as written."""
    document = parse_lesson(source, partial(files.resolve, path) if files else None)
    document.path = path
    document.problems += check_activities(
        document.activities, lambda target: not files or path_of(target, path) in files.sizes
    )
    document.problems.sort(key=lambda problem: problem.line)
    return document


def rendered_fields(lesson: Lesson, document: Document) -> dict[str, Any]:
    """The fields of a `Revision` that follow from its source."""
    return {
        "renderer_version": RENDERER_VERSION,
        "title": truncatechars(document.title or lesson.title, 200),
        "topic": document.front.topic,
        "require": list(document.front.require),
        "quiz": asdict(document.front.quiz),
        "parts": [encode(part) for part in parts_of(document)],
        "headings": [asdict(heading) for heading in document.headings if heading.level in (2, 3)],
        "labs": [] if document.errors else list(lab_titles(document.activities)),
        "question_count": len(document.questions),
        "question_sections": document.question_sections,
        "reading_minutes": document.reading_minutes,
        "exercise_count": len(document.exercises),
        "has_mcp": document.has_mcp,
        "language": document.front.lang,
    }


@transaction.atomic
def save_revision(
    lesson: Lesson, source: str, document: Document, author: User | None = None, note: str = ""
) -> Revision:
    """Store a source as the lesson's latest revision. Learners see no change."""
    revision = lesson.revisions.create(
        source=source, author=author, note=note, **rendered_fields(lesson, document)
    )
    lesson.latest = revision
    if lesson.published_id is None:
        lesson.title = revision.title
    lesson.save(update_fields=["latest", "title"])
    return revision


@transaction.atomic
def publish_revision(
    revision: Revision, document: Document, questions: QuestionRows | None = None
) -> None:
    """Show a revision to learners. `document` is its source, read without errors.

    Whoever holds the course's lock prepares the `questions` before taking it.
    """
    if document.errors:
        raise ValueError(f"A lesson with errors cannot be published: {document.errors[0]}")
    lesson = revision.lesson
    lesson.published, lesson.withdrawn, lesson.title = revision, None, revision.title
    lesson.save(update_fields=["published", "withdrawn", "title"])
    store_questions(revision, questions or prepare_questions(lesson, document.questions))
    _index(lesson, document)


def unpublish_lesson(lesson: Lesson) -> None:
    """Hide a lesson, and remember which text to bring back. The caller holds the course's lock."""
    if lesson.published_id is not None:
        lesson.withdrawn_id, lesson.published = lesson.published_id, None
        lesson.save(update_fields=["published", "withdrawn"])


def _index(lesson: Lesson, document: Document) -> None:
    index_lesson(lesson, document.sections)
    _record_uses(lesson.course, lesson, [*_paths(document, lesson.path), *lesson.attachments])


def _paths(document: Document, origin: str) -> list[str]:
    return [path for link in document.links if (path := path_of(link.target, origin))]


def _record_uses(course: Course, lesson: Lesson | None, paths: Iterable[str]) -> None:
    AssetUse.objects.filter(course=course, lesson=lesson).delete()
    AssetUse.objects.bulk_create(
        AssetUse(course=course, lesson=lesson, path=path) for path in set(paths)
    )


@transaction.atomic
def describe_course(course: Course, source: str, document: Document) -> None:
    """Set a course's description. `document` is that source, read at the path README.md."""
    course.description = source
    course.description_html = "".join(part for part in document.parts if isinstance(part, str))
    paragraphs = re.findall(r"(?s)<p(?: [^>]*)?>(.*?)</p>", course.description_html)
    texts = (" ".join(unescape(re.sub("<[^>]*>", "", html)).split()) for html in paragraphs)
    course.summary = truncatechars(next(filter(None, texts), ""), 240)
    course.save(update_fields=["description", "description_html", "summary"])
    _record_uses(course, None, _paths(document, "README.md"))


def store_rendering(revision: Revision, document: Document) -> None:
    """Replace a revision's HTML. `document` is its source, read afresh."""
    lesson = revision.lesson
    stored = Revision.objects.filter(pk=revision.pk)
    if document.errors or len(document.questions) != revision.question_count:
        # A stricter renderer must not take a lesson away from its learners.
        stored.update(renderer_version=RENDERER_VERSION)
        return
    refresh_questions(revision, document.questions)
    fields = rendered_fields(lesson, document)
    with transaction.atomic():
        lock_course(lesson.course)
        stored.update(**fields)
        if Lesson.objects.filter(pk=lesson.pk, published=revision).exists():
            _index(lesson, document)


def outdate_renderings(lessons: QuerySet[Lesson]) -> None:
    """Leave what these lessons show, or would if they were published, to `refresh_renderings`."""
    shown = lessons.values(shown=Coalesce("published", "withdrawn", "latest"))
    Revision.objects.filter(pk__in=shown).update(renderer_version=OUTDATED)


def refresh_renderings(only: Course | None = None, progress: Progress = unwatched) -> None:
    """Render again what is outdated or another renderer's. Call it outside a transaction."""
    stale = Revision.objects.exclude(renderer_version=RENDERER_VERSION)
    stale = stale.filter(lesson__course=only) if only else stale
    for course in Course.objects.filter(pk__in=stale.values("lesson__course")):
        files = CourseFiles(course)
        keys = list(stale.filter(lesson__course=course).values_list("pk", flat=True))
        for done, key in enumerate(keys):
            progress("Lessons linked", done, len(keys))
            # Someone else may have rendered it meanwhile.
            if revision := stale.filter(pk=key).select_related("lesson__course").first():
                store_rendering(revision, read_source(revision.source, revision.lesson.path, files))
        refresh_description(course, files)


def refresh_description(course: Course, files: CourseFiles) -> None:
    """Unless someone replaces it meanwhile."""
    source = course.description
    document = read_source(source, "README.md", files)
    with transaction.atomic():
        lock_course(course)
        if Course.objects.filter(pk=course.pk, description=source).exists():
            describe_course(course, source, document)
