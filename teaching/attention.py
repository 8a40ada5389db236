"""Who needs an instructor's help, and why."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from courses.models import DueDate, Role
from courses.prepared import prepared
from teaching.cohorts import Cohort
from teaching.rows import raw_rows
from teaching.standings import Standing

QUIET = timedelta(days=7)
STUCK_TRIES = 5
SHOWN = 6


class Reason(NamedTuple):
    kind: str
    detail: str


class Deadline(NamedTuple):
    lessons: frozenset[int]
    reason: Reason  # for whoever has not completed them


def reasons_by_learner(cohort: Cohort, standings: list[Standing]) -> dict[int, list[Reason]]:
    titles = {lesson.id: lesson.title for lesson in cohort.lessons}
    deadlines, stuck, now = _past_deadlines(cohort), _stuck_on_labs(cohort), timezone.now()
    long_ago = now - QUIET
    joined_long_ago = set(_joined_before(cohort.course.pk, long_ago))

    def reasons(standing: Standing) -> Iterator[Reason]:
        for due in deadlines.get(standing.class_id, ()):
            if not due.lessons <= standing.done:
                yield due.reason
                break
        if standing.failing:
            yield Reason("Failing repeatedly", f"the quiz in {titles[standing.failing]}")
        if lab := stuck.get(standing.id):
            yield Reason("Stuck on a lab", f"{lab[1]} tries in {titles[lab[0]]}")
        if standing.last_active is None:
            if standing.id in joined_long_ago and titles:
                yield Reason("Stalled", "has not started")
        elif standing.last_active < long_ago and len(standing.done) < len(titles):
            yield Reason("Stalled", f"nothing for {(now - standing.last_active).days} days")

    return {standing.id: found for standing in standings if (found := list(reasons(standing)))}


def most_urgent(standings: list[Standing], reasons: dict[int, list[Reason]]) -> list[Standing]:
    """Those who are still trying come before those who have gone quiet."""

    def urgency(standing: Standing) -> tuple[bool, int, float]:
        own, last = reasons[standing.id], standing.last_active
        return own[-1].kind != "Stalled", len(own), last.timestamp() if last else 0

    return heapq.nlargest(SHOWN, standings, key=urgency)


@prepared
def _joined_before(course_id: int, moment: datetime) -> QuerySet[Role, int]:
    members = Role.objects.filter(course_id=course_id, kind=Role.Kind.LEARNER)
    return members.filter(created_at__lt=moment).values_list("user_id", flat=True)


@prepared
def _due_before(course_id: int, day: str) -> QuerySet[DueDate, Any]:
    past = DueDate.objects.filter(module__course_id=course_id, date__lt=day)
    return past.order_by("date").values_list("course_class", "module", "module__title", "date")


def _past_deadlines(cohort: Cohort) -> dict[int | None, list[Deadline]]:
    rows = _due_before(cohort.course.pk, timezone.localdate().isoformat())
    deadlines: dict[int | None, list[Deadline]] = defaultdict(list)
    for class_id, module_id, title, day in rows:
        lessons = frozenset(each.id for each in cohort.lessons if each.module_id == module_id)
        reason = Reason("Overdue", f"{title or 'A module'} was due on {day.day} {day:%B}")
        deadlines[class_id].append(Deadline(lessons, reason))
    return deadlines


def _stuck_on_labs(cohort: Cohort) -> dict[int, tuple[int, int]]:
    """Each stuck learner's lesson and number of tries, for the lab that they have tried most."""
    live, rows = cohort.labs, raw_rows(_unsolved_labs, cohort)
    return {who: (lesson, tries) for who, lesson, lab, tries, _ in rows if (lesson, lab) in live}


def _unsolved_labs(cohort: Cohort) -> QuerySet[Any, Any]:
    return cohort.lab_tries().filter(tries__gte=STUCK_TRIES, solved=0).order_by("tries")
