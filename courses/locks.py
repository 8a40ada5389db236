"""Letting a course's staff write one at a time. Learners never take this lock."""

from courses.models import Course


def lock_course(course: Course) -> None:
    """Make the course's other staff wait until this transaction ends."""
    Course.objects.select_for_update(no_key=True).only("id").get(pk=course.pk)
