"""Who needs an instructor's help, and why."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, F, Q, Window
from django.db.models.functions import Substr
from django.db.models.lookups import Contains
from django.utils import timezone
from django.utils.formats import date_format

from courses.cache import per_version
from courses.models import Course
from courses.published import live_lessons
from teaching.cohorts import Cohort
from teaching.reports.learners import Learner

QUIET = timedelta(days=7)
SHOWN = 6


class Reason(NamedTuple):
    kind: str
    detail: str


class Deadline(NamedTuple):
    """When a module is due. Its lessons are `start` to `end` of a standing's pattern."""

    class_id: int
    start: int
    end: int
    title: str
    at: datetime


class Attention:
    """Each rule is a condition on `Cohort.learners`, to find people, and a reason, to tell why."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort, self.now = cohort, timezone.now()
        self.titles = {lesson.id: lesson.title for lesson in cohort.lessons}
        self.deadlines: dict[int | None, list[Deadline]] = defaultdict(list)  # passed, by class
        for due in _deadlines(cohort.course):
            in_view = cohort.class_ids is None or due.class_id in cohort.class_ids
            if in_view and due.at <= self.now:
                self.deadlines[due.class_id].append(due)

    @property
    def needed(self) -> Q:
        failing = Q(standing__failing_in__isnull=False)
        stuck = Q(standing__stuck_in__isnull=False)
        return failing | stuck | self._overdue() | self._stalled()

    def most_urgent(self) -> tuple[list[int], int]:
        """Return the ids of the few who worked most lately, and how many there are in all."""
        last_active = F("standing__last_active").desc(nulls_last=True)
        people = self.cohort.learners(self.needed).order_by(last_active, "pk")
        first = dict(people.values_list("pk", Window(Count("*")))[:SHOWN])
        return list(first), max(first.values(), default=0)

    def reasons(self, learner: Learner) -> list[Reason]:
        found = []
        if due := self._missed_by(learner):
            when = date_format(timezone.localtime(due.at), "j F, H:i T")
            found.append(Reason("Overdue", f"{due.title or 'A module'} was due on {when}"))
        if title := self.titles.get(learner.failing_in or 0):
            found.append(Reason("Failing repeatedly", f"the quiz in {title}"))
        if title := self.titles.get(learner.stuck_in or 0):
            found.append(Reason("Stuck on a lab", f"{learner.stuck_tries} tries in {title}"))
        since = learner.last_active or learner.joined_at
        if since and since < self.now - QUIET and learner.completed < len(self.titles):
            quiet = f"nothing for {(self.now - since).days} days"
            found.append(Reason("Stalled", quiet if learner.last_active else "has not started"))
        return found

    def _missed_by(self, learner: Learner) -> Deadline | None:
        for due in self.deadlines.get(learner.class_id, ()):
            if not learner.pattern or "0" in learner.pattern[due.start : due.end]:
                return due
        return None

    def _overdue(self) -> Q:
        classes = defaultdict(list)
        for own in self.deadlines.values():
            for due in own:
                classes[due.start, due.end].append(due.class_id)
        overdue = Q()
        for (start, end), class_ids in classes.items():
            module = Substr("standing__pattern", start + 1, end - start)
            unfinished = Q(standing__isnull=True) | Q(Contains(module, "0"))
            overdue |= Q(place__course_class__in=class_ids) & unfinished
        return overdue

    def _stalled(self) -> Q:
        long_ago, total = self.now - QUIET, len(self.titles)
        quiet = Q(standing__last_active__lt=long_ago, standing__completed__lt=total)
        absent = Q(standing__last_active__isnull=True, place__created_at__lt=long_ago)
        return quiet | absent if total else quiet


@per_version
def _deadlines(course: Course) -> list[Deadline]:
    """The earliest first."""
    places = defaultdict(list)
    for place, lesson in enumerate(live_lessons(course)):
        places[lesson.module_id].append(place)
    windows = course.windows.filter(module__in=places).order_by("ends_at")
    rows = windows.values_list("course_class", "module", "module__title", "ends_at")
    return [
        Deadline(class_id, places[module_id][0], places[module_id][-1] + 1, title, at)
        for class_id, module_id, title, at in rows
        if at
    ]
