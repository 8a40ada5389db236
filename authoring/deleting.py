"""Deleting a course for good, with all that its learners did in it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from django.db import models
from django.db.models.functions import Length

from accounts.models import User
from authoring.publishing import Progress
from courses.access import Rights
from courses.models import AssetBytes, Course, Lesson, Role
from courses.pacing import Pace, delete_gently
from quizzes.models import Card, Question

FILE_WEIGHT = 10_000  # an empty file takes as long to delete as so many bytes


def members_of(course: Course) -> int:
    return course.roles.filter(kind=Role.Kind.LEARNER, course_class__simulated=False).count()


def may_delete(course: Course, rights: Rights) -> bool:
    """A class's grades are its instructors' to give up. An author cannot even see them."""
    return rights.author and (rights.instructor or not members_of(course))


def delete_course(course: Course, report: Progress) -> None:
    """Delete an archived course. Accounts and certificates stay.

    It takes many short transactions, so that other courses' learners can write meanwhile.
    If it is cut off, what remains is an archived course, which can be deleted again.
    """
    for rows in _records_in(course):
        step = f"Deleting {rows.model._meta.verbose_name_plural}"
        delete_gently(rows, partial(report, step))
    delete_content(course)


def delete_content(course: Course) -> None:
    """Delete a course that has no learners' records."""
    delete_gently(Question.objects.filter(lesson__course=course), least=50)
    delete_gently(course.lessons.all())
    for files in AssetBytes.objects.filter(asset__course=course), course.originals.all():
        sizes = dict(files.values_list("pk", Length("data") + FILE_WEIGHT))
        pace = Pace(least=100 * FILE_WEIGHT)
        for batch in pace.batches(sizes, sizes.__getitem__):
            with pace.writing():
                files.filter(pk__in=batch).only("pk").delete()
    delete_gently(course.assets.all(), least=100)
    course.delete()


def _records_in(course: Course) -> Iterator[models.QuerySet[Any]]:
    """All that grows with the number of learners. Staff keep their roles to the last."""
    yield User.objects.filter(simulated=True, roles__course=course)
    yield Card.objects.filter(question__lesson__course=course)
    yield from _of_learners(Lesson, course.lessons.all())
    yield from _of_learners(Course, [course])
    yield course.roles.filter(kind=Role.Kind.LEARNER)
    yield course.invitations.all()


def _of_learners(model: type[models.Model], rows: Any) -> Iterator[models.QuerySet[Any]]:
    """Other apps define most such records, so they are found through their relations."""
    for relation in model._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel) and relation.on_delete is not models.SET_NULL:
            record = relation.field.model
            if hasattr(record, "learner"):
                yield record._default_manager.filter(**{f"{relation.field.name}__in": rows})
