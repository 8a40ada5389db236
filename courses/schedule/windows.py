"""The stored times of a course, and moving them by whole days to another week or term."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from courses.cache import per_version
from courses.models import Course, CourseClass, ExtraTime, Window


class Times(NamedTuple):
    """A module is due at its end, and a quiz closes."""

    opens_at: datetime | None = None
    ends_at: datetime | None = None


def has_passed(moment: datetime | None) -> bool:
    return moment is not None and moment <= timezone.now()


def real_windows(windows: QuerySet[Window]) -> QuerySet[Window]:
    return windows.filter(Q(course_class__simulated=False) | Q(learner__simulated=False))


@per_version
def is_scheduled(course: Course) -> bool:
    """False means that no real learner has a time or a standing allowance, so none need be read."""
    windows = real_windows(Window.objects.filter(course=OuterRef("pk")))
    allowances = ExtraTime.objects.filter(course=OuterRef("pk"), learner__simulated=False)
    return Course.objects.filter(Exists(windows) | Exists(allowances), pk=course.pk).exists()


def days_later(moment: datetime, days: int, zone: ZoneInfo) -> datetime:
    """Keeps the time on the zone's clocks. One that they skip comes an hour later."""
    return (moment.astimezone(zone) + timedelta(days=days)).astimezone(UTC)


def first_day(course: Course) -> date | None:
    """The earliest day in any real class's schedule, in that class's zone."""
    windows = course.windows.filter(course_class__simulated=False)
    rows = windows.values_list("course_class__time_zone", "opens_at", "ends_at")
    days = [at.astimezone(ZoneInfo(zone)).date() for zone, *times in rows for at in times if at]
    return min(days, default=None)


@transaction.atomic
def copy_schedule(
    old_class: CourseClass,
    new_class: CourseClass,
    modules: Mapping[int, int],
    lessons: Mapping[int, int],
    days: int,
) -> None:
    """Give a new class the old one's zone and times. What the maps of ids lack is left out."""

    def moved(moment: datetime | None) -> datetime | None:
        return days_later(moment, days, old_class.zone) if moment else None

    new_class.time_zone = old_class.time_zone
    new_class.save(update_fields=["time_zone"])
    copies = [
        Window(
            course_id=new_class.course_id,
            course_class=new_class,
            module_id=modules.get(old.module_id or 0),
            lesson_id=lessons.get(old.lesson_id or 0),
            opens_at=moved(old.opens_at),
            ends_at=moved(old.ends_at),
        )
        for old in old_class.windows.all()
    ]
    Window.objects.bulk_create(each for each in copies if each.module_id or each.lesson_id)
