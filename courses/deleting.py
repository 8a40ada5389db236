"""Deleting a course for good, with all that its learners did in it."""

from typing import Any

from django.db import models

from accounts.models import User
from courses.models import Course, Lesson

BATCH = 500


def delete_course(course: Course) -> None:
    """Accounts and certificates stay.

    It takes many short transactions, so that other courses' learners can write meanwhile.
    If it is cut off, what remains is an archived course, which can be deleted again.
    """
    Course.objects.filter(pk=course.pk).update(archived=True)
    _delete_in_batches(User.objects.filter(simulated=True, roles__course=course))
    for lesson in course.lessons.only("id", "course"):
        for records in _records_that_hold(lesson):
            _delete_in_batches(records)
        lesson.delete()
    course.delete()


def _records_that_hold(lesson: Lesson) -> list[models.QuerySet[Any]]:
    """Ticks, attempts and the like, which stop every other way of deleting a lesson.

    Apps above this one define most of them, so they are found through their relations.
    """
    return [
        relation.field.model._default_manager.filter(**{relation.field.name: lesson})
        for relation in Lesson._meta.get_fields(include_hidden=True)
        if isinstance(relation, models.ManyToOneRel) and relation.on_delete is models.RESTRICT
    ]


def _delete_in_batches(rows: models.QuerySet[Any]) -> None:
    while ids := list(rows.order_by().values_list("pk", flat=True)[:BATCH]):
        rows.model._default_manager.filter(pk__in=ids).delete()
