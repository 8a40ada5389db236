"""The columns that a class has in the LMS's gradebook, by Assignment and Grade Services."""

from typing import Any

from django.db import transaction

from courses.locks import lock_course
from courses.models import Course
from courses.published import live_lessons
from lti.calls import LmsError, Services
from lti.models import Column, Link
from lti.schemas import COLUMN_SCOPE, Launch, LineItem

LIST_TYPE = "application/vnd.ims.lis.v2.lineitemcontainer+json"
ITEM_TYPE = "application/vnd.ims.lis.v2.lineitem+json"


def resource_id(course: Course, lesson_id: int | None) -> str:
    return f"lesson-{lesson_id}" if lesson_id else f"course-{course.pk}"


def line_item(course: Course, lesson_id: int | None, label: str) -> dict[str, Any]:
    return {"label": label, "resourceId": resource_id(course, lesson_id), "scoreMaximum": 100}


@transaction.atomic
def ask_for_column(link: Link, lesson_id: int | None) -> None:
    lock_course(link.course)
    if not link.columns.filter(lesson=lesson_id).exists():
        link.columns.create(lesson_id=lesson_id)
        link.hurry(lists=True)


def note_column(link: Link, launch: Launch) -> None:
    """A launch names the column of its own link, if that has one."""
    url = launch.gradebook and launch.gradebook.lineitem
    lesson_id = launch.target.lesson
    quizzes = [lesson.id for lesson in live_lessons(link.course) if lesson.questions]
    if url and not launch.target.module and lesson_id in (None, *quizzes):
        column, is_new = link.columns.get_or_create(url=url, defaults={"lesson_id": lesson_id})
        # A teacher can point a link at something else, and it keeps its column.
        if is_new or column.lesson_id != lesson_id:
            link.columns.filter(pk=column.pk).update(lesson=lesson_id)
            others = Column.objects.filter(link__platform=link.platform_id).exclude(link=link)
            others.filter(url=url).delete()
            link.hurry()


def column_holders(link: Link, lesson_id: int | None) -> list[str] | None:
    """The names of the activities that have this column, or None if it is not known to exist."""
    try:
        with Services(link.platform) as services:
            items = _read_columns(link, services)
    except LmsError:
        return None
    if not link.columns.filter(lesson=lesson_id).exists():
        return None
    ours = resource_id(link.course, lesson_id)
    return [item.label for item in items if item.resource == ours and item.activity]


def _read_columns(link: Link, services: Services) -> list[LineItem]:
    """Learn of columns that came with a link or a copied course, and forget deleted ones."""
    readable = [
        scope for scope in (COLUMN_SCOPE, f"{COLUMN_SCOPE}.readonly") if scope in link.scopes
    ]
    if not (link.columns_url and readable):
        return []
    before = list(link.columns.exclude(url="").values_list("pk", flat=True))
    pages = services.pages(readable[0], link.columns_url, LIST_TYPE)
    items = [item for page in pages for item in page.read(list[LineItem])]
    lesson_ids = [None, *link.course.lessons.values_list("pk", flat=True)]
    ours = {resource_id(link.course, lesson_id): lesson_id for lesson_id in lesson_ids}
    for item in items:
        if item.resource in ours:
            link.columns.get_or_create(url=item.id, defaults={"lesson_id": ours[item.resource]})
    link.columns.filter(pk__in=before).exclude(url__in=[item.id for item in items]).delete()
    return items


def make_columns(link: Link, services: Services) -> None:
    """Make those that were asked for. The list is read first, since a reply may have been lost."""
    _read_columns(link, services)
    for asked in link.columns.filter(url=""):
        if not link.columns.exclude(url="").filter(lesson=asked.lesson).exists():
            if not (link.columns_url and COLUMN_SCOPE in link.scopes):
                raise LmsError("The LMS does not let Parley add columns to its gradebook.")
            item = line_item(link.course, asked.lesson_id, str(asked))
            made = services.submit(COLUMN_SCOPE, link.columns_url, ITEM_TYPE, item).read(LineItem)
            link.columns.get_or_create(url=made.id, defaults={"lesson": asked.lesson})
        asked.delete()
