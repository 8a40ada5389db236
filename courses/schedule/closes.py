"""When a quiz closes, for one learner and for everyone, with extensions and extra time."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import F, OuterRef, Q, QuerySet
from django.utils import timezone

from courses.models import Course, CourseClass, ExtraTime, Role, Window
from courses.schedule.windows import Times, has_passed, real_windows


def extra_minutes(minutes: int, percent: int) -> int:
    return math.ceil(minutes * percent / 100)


def percent_of(course_id: int, learner_id: int) -> int:
    """A learner's standing allowance."""
    found = ExtraTime.objects.filter(course_id=course_id, learner_id=learner_id)
    return found.values_list("percent", flat=True).first() or 0


@dataclass
class QuizSchedule:
    """One quiz's times, by class and by learner."""

    course_id: int
    minutes: int
    classes: dict[int, Times]
    own: dict[int, Times]

    def closes_for(self, learner_id: int, class_id: int, percent: int) -> datetime | None:
        """A standing allowance moves the class's close too, or a tight window would undo it."""
        if own := self.own.get(learner_id, Times()).ends_at:
            return own
        if shared := self.classes.get(class_id, Times()).ends_at:
            return shared + timedelta(minutes=extra_minutes(self.minutes, percent))
        return None


def quiz_schedules(windows: QuerySet[Window]) -> dict[int, QuizSchedule]:
    """By lesson, in one query."""
    schedules: dict[int, QuizSchedule] = {}
    rows = windows.filter(module=None).annotate(rules=F("lesson__published__quiz"))
    columns = "lesson", "course", "rules", "course_class", "learner", "opens_at", "ends_at"
    for lesson_id, course_id, rules, class_id, learner_id, *times in rows.values_list(*columns):
        minutes = (rules or {}).get("minutes") or 0
        schedule = schedules.setdefault(lesson_id, QuizSchedule(course_id, minutes, {}, {}))
        if class_id:
            schedule.classes[class_id] = Times(*times)
        else:
            schedule.own[learner_id] = Times(*times)
    return schedules


class Place(NamedTuple):
    learner_id: int
    class_id: int
    percent: int  # of extra time


def read_places(roles: QuerySet[Role]) -> dict[int, list[Place]]:
    """By course, for the learners among these roles."""
    allowance = ExtraTime.objects.filter(course=OuterRef("course"), learner=OuterRef("user"))
    rows = roles.filter(kind=Role.Kind.LEARNER).annotate(percent=allowance.values("percent"))
    places = defaultdict(list)
    for row in rows.values("course", "user", "course_class", "percent"):
        places[row["course"]].append(Place(row["user"], row["course_class"], row["percent"] or 0))
    return places


def read_closes(
    learner_ids: Collection[int], windows: QuerySet[Window]
) -> dict[tuple[int, int], datetime]:
    """By (learner, lesson), in two queries at most. No quiz closes for someone in no class."""
    return {
        (learner_id, lesson_id): closes_at
        for alike, closes in _shared_closes(learner_ids, windows)
        for learner_id in alike
        for lesson_id, closes_at in closes.items()
    }


def closed_quizzes(course: Course, learner_ids: Collection[int]) -> dict[int, frozenset[int]]:
    """For each learner, the lessons, live or not, whose quiz has closed for them by now."""
    closed = dict.fromkeys(learner_ids, frozenset[int]())
    now = timezone.now()
    for alike, closes in _shared_closes(learner_ids, course.windows.all()):
        passed = frozenset(lesson_id for lesson_id, at in closes.items() if at <= now)
        closed |= dict.fromkeys(alike, passed)
    return closed


def _shared_closes(
    learner_ids: Collection[int], windows: QuerySet[Window]
) -> Iterator[tuple[list[int], dict[int, datetime]]]:
    """Learners who have the same times, as most of a class does, with their closes by lesson."""
    schedules = quiz_schedules(windows.filter(Q(learner=None) | Q(learner__in=learner_ids)))
    course_ids = {schedule.course_id for schedule in schedules.values()}
    with_own_times = {learner_id for each in schedules.values() for learner_id in each.own}
    places = read_places(Role.objects.filter(course__in=course_ids, user__in=learner_ids))
    groups = defaultdict(list)
    for course_id, of_course in places.items():
        for place in of_course:
            alone = place.learner_id if place.learner_id in with_own_times else None
            groups[course_id, place.class_id, place.percent, alone].append(place)
    for (course_id, *_), group in groups.items():
        closes = {
            lesson_id: closes_at
            for lesson_id, schedule in schedules.items()
            if schedule.course_id == course_id and (closes_at := schedule.closes_for(*group[0]))
        }
        yield [place.learner_id for place in group], closes


class LastClose(NamedTuple):
    at: datetime  # for the last member of a real class, extensions included
    for_everyone: bool  # no real class is without a close

    @property
    def is_over(self) -> bool:
        return self.for_everyone and has_passed(self.at)


def last_closes(windows: QuerySet[Window]) -> dict[int, LastClose]:
    """By lesson, for the quizzes that close for anyone."""
    schedules = quiz_schedules(real_windows(windows))
    course_ids = {schedule.course_id for schedule in schedules.values()}
    real = CourseClass.objects.filter(course__in=course_ids, simulated=False)
    classes = list(real.values_list("course", "id"))
    extended = {learner_id for schedule in schedules.values() for learner_id in schedule.own}
    allowed = ExtraTime.objects.filter(course__in=course_ids).values("learner")
    roles = Role.objects.filter(Q(user__in=extended) | Q(user__in=allowed), course__in=course_ids)
    places = read_places(roles.filter(course_class__simulated=False))
    last = {}
    for lesson_id, schedule in schedules.items():
        class_ids = [id_ for course_id, id_ in classes if course_id == schedule.course_id]
        shared = [schedule.classes.get(id_, Times()).ends_at for id_ in class_ids]
        own = [schedule.closes_for(*place) for place in places[schedule.course_id]]
        if closes := [at for at in shared + own if at]:
            last[lesson_id] = LastClose(max(closes), for_everyone=all(shared))
    return last
