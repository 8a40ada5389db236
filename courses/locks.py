"""Letting a course's staff write one at a time. Learners never wait for each other here."""

from django.db import connection

from courses.lookups import look_up
from courses.models import Course


def lock_course(course: Course) -> None:
    """Make the course's other staff wait until this transaction ends."""
    Course.objects.select_for_update(no_key=True).only("id").get(pk=course.pk)


def hold_course(course: Course) -> Course:
    """Return the course as it is now. Its staff change nothing until this transaction ends."""
    if connection.vendor == "postgresql":  # SQLite has one writer at a time
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM courses_course WHERE id = %s FOR SHARE", [course.pk])
    return next(iter(look_up(Course, id=course.pk)), course)
