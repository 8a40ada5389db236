"""A hidden course, in which an import or a copy is put together."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from authoring.deleting import delete_content
from authoring.models import Staging
from courses.models import Course


@contextmanager
def staged(course: Course, copy_of: Course | None = None) -> Iterator[Course]:
    """Store a course, and delete it afterwards unless its `Staging` has been deleted."""
    with transaction.atomic():
        course.archived = True
        course.save()
        Staging.objects.create(course=course, copy_of=copy_of)
    try:
        yield course
    finally:
        if Staging.objects.filter(course=course).exists():
            delete_content(course)


def abandoned_stages() -> QuerySet[Course]:
    """Those whose process was killed."""
    return Course.objects.filter(staging__created_at__lt=timezone.now() - Staging.ABANDONED_AFTER)
