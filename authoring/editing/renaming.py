"""Giving a lesson another title or another address."""

import re

from django.db import transaction

from accounts.models import User
from authoring.editing.drafts import lock_lesson, read_lesson
from authoring.editing.front_matter import with_setting
from authoring.editing.links import links_to
from authoring.publishing import outdate_renderings, publish_revision, save_revision
from courses.models import Lesson, OldAddress
from formats.to_markdown import escape_text
from markup.front import read_front_matter, split_front_matter
from markup.lessons import parse_lesson
from markup.source import normalise
from quizzes.questions import prepare_questions

HEADING = re.compile(r"^( {0,3}#{1,6})[ \t]+.*$|^\S.*\n {0,3}(=+|-+)[ \t]*$", re.M)


def rename_lesson(lesson: Lesson, title: str, author: User) -> None:
    """Retitle the published text at once, and any later draft without publishing it."""
    seen = lesson.published_id, lesson.withdrawn_id, lesson.latest_id
    shown = lesson.published or lesson.withdrawn
    sources = {old: retitled(old.source, title) for old in (shown, lesson.latest) if old}
    documents = {old: read_lesson(lesson, source) for old, source in sources.items()}
    questions = prepare_questions(lesson, documents[shown].questions) if shown else None
    with transaction.atomic():
        lock_lesson(lesson)
        if seen != (lesson.published_id, lesson.withdrawn_id, lesson.latest_id):
            raise ValueError("Someone has just changed this lesson. Save again.")
        for old, document in documents.items():
            revision = save_revision(lesson, sources[old], document, author, "Renamed")
            if old == lesson.published:
                publish_revision(revision, document, questions)
            elif old == lesson.withdrawn:
                lesson.withdrawn = revision
                lesson.save(update_fields=["withdrawn"])


@transaction.atomic
def change_slug(lesson: Lesson, slug: str) -> None:
    """The old address redirects. Links to it follow at the next `refresh_renderings`."""
    lock_lesson(lesson)
    course = lesson.course
    OldAddress.objects.filter(lesson__course=course, slug=slug).delete()
    lesson.old_addresses.create(slug=lesson.slug)
    lesson.slug = slug
    lesson.save(update_fields=["slug"])
    outdate_renderings(course.lessons.filter(pk__in=links_to(course, [lesson]).values("lesson")))


def retitled(source: str, title: str) -> str:
    """Change the title where the source states it: front matter, opening heading, or both."""
    source = normalise(source)
    old = parse_lesson(source).title
    body = split_front_matter(source).body
    front = source[: len(source) - len(body)]
    stated = bool(read_front_matter(source).title)
    if not old:
        return f"{front}# {escape_text(title)}\n\n{body}"
    heading = HEADING.search(body)
    if heading and parse_lesson(heading[0]).title.casefold() == old.casefold():
        marks = heading[1] or ("#" if "=" in heading[2] else "##")
        renamed = (
            f"{front}{body[: heading.start()]}{marks} {escape_text(title)}{body[heading.end() :]}"
        )
        if stated:
            source = renamed
        elif parse_lesson(renamed).title == title:
            return renamed
    return with_setting(source, "title", title)
