"""Finding the classes whose grades may have changed, without working out any grade.

What this misses, such as a close that one learner's extra time has moved, the hourly round finds.
"""

from collections import defaultdict
from datetime import datetime, timedelta
from hashlib import sha256

from django.db.models import Count, Max, OuterRef, Subquery
from django.utils import timezone

from courses.models import Course, Role, Window
from learning.grades import read_scheme
from learning.models import Excusal
from lti.models import Link
from quizzes.models import Result
from teaching.models import Regrade

LATELY = timedelta(minutes=10)


def hurry_changed() -> None:
    links = list(Link.objects.values_list("pk", "course", "course_class", "stamp"))
    if not links:
        return
    now = timezone.now()
    courses = Course.objects.filter(pk__in=Link.objects.values("course"))
    of_course = {course.pk: _course_facts(course) for course in courses}
    of_class = _class_facts(now)
    for pk, course_id, class_id, old_stamp in links:
        stamp = sha256(f"{of_course.get(course_id)}{of_class[class_id]}".encode()).hexdigest()
        if stamp != old_stamp:
            Link.objects.filter(pk=pk).update(stamp=stamp, due_at=now)


def _course_facts(course: Course) -> str:
    """How it is graded, and whether an LMS may use it."""
    scheme = read_scheme(course)
    grading = [scheme.quizzes, sorted(scheme.drops.items()), sorted(scheme.void)]
    regrades = Regrade.objects.finished().filter(lesson__course=course).count()
    return repr([grading, regrades, course.access, course.archived])


def _class_facts(now: datetime) -> dict[int | None, list[object]]:
    """For each class: how many recent results, excusals and past closes it has, and the latest."""
    # With a join, or without the range's upper end, SQLite would read every result.
    places = Role.objects.filter(
        user=OuterRef("learner"), course=OuterRef("lesson__course"), kind=Role.Kind.LEARNER
    )
    in_class = Subquery(places.values("course_class"))
    results = Result.objects.filter(marked_at__range=(now - LATELY, now + LATELY))
    closes = Window.objects.filter(ends_at__lte=now, lesson__isnull=False)
    facts: dict[int | None, list[object]] = defaultdict(list)
    for class_id, *figures in [
        *results.values_list(in_class).annotate(Count("id"), Max("marked_at")),
        *Excusal.objects.values_list(in_class).annotate(Count("id"), Max("id")),
        *closes.values_list("course_class").annotate(Count("id"), Max("ends_at")),
    ]:
        facts[class_id].append(figures)
    return facts
