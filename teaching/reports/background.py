"""Figures that read all of a cohort's work. For a large cohort, a job works them out."""

from collections.abc import Callable
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Any, NamedTuple

from django.core.cache import cache
from django.utils import timezone
from django_tasks import task

from courses.models import Course
from quizzes.readiness import Readiness, strengths_of
from teaching.cohorts import Cohort
from teaching.models import Regrade
from teaching.reports.labs import report_on_labs
from teaching.reports.overview import summarise
from teaching.reports.quizzes import report_on_quizzes
from teaching.reports.readiness import add_up_topics, summarise_topics

LARGE = 5000
# Topics read every card of every learner, and their means over this many barely move in minutes.
MANY_FOR_TOPICS = 300
RENEWED_AFTER = timedelta(minutes=5)
KEPT_SECONDS = 3600
SUMMARIES: dict[str, Callable[[Cohort], Any]] = {
    "labs": report_on_labs,
    "overview": summarise,
    "quizzes": report_on_quizzes,
    "topics": summarise_topics,
    "totals": Cohort.catch_up,
}


class Summary(NamedTuple):
    figures: Any
    made_at: datetime | None = None  # unless they are of this moment


def read_summary(name: str, cohort: Cohort) -> Summary | None:
    """None while a job is working out the first one."""
    if cohort.census.size <= LARGE:
        return Summary(SUMMARIES[name](cohort))
    return kept_summary(name, cohort)


def kept_summary(name: str, cohort: Cohort) -> Summary | None:
    kept = cache.get(_key(name, cohort))
    if kept is None or kept.made_at < timezone.now() - RENEWED_AFTER:
        if cohort.census.size <= LARGE:
            return _keep(name, cohort)
        _ask_for(name, cohort)
    return kept


def read_readiness(cohort: Cohort, shown: list[int]) -> tuple[Summary | None, dict[int, Readiness]]:
    """The topics' summary, and the readiness of at least the learners who are `shown`."""
    if cohort.census.size > min(MANY_FOR_TOPICS, LARGE):
        return kept_summary("topics", cohort), strengths_of(cohort.course, shown)
    everyone = {*cohort.standings().values_list("learner", flat=True), *shown}
    strengths = strengths_of(cohort.course, list(everyone))
    return Summary(add_up_topics(cohort.course, strengths.values())), strengths


def has_true_totals(cohort: Cohort) -> bool:
    """Catch up with what was published since, or leave that to a job if it is a lot."""
    if cohort.census.behind > LARGE:
        _ask_for("totals", cohort)
        return False
    if cohort.census.behind:
        cohort.catch_up()
    return True


def _ask_for(name: str, cohort: Cohort) -> None:
    if cache.add(f"{_key(name, cohort)}:asked", True, RENEWED_AFTER.total_seconds()):
        class_ids = None if cohort.class_ids is None else list(cohort.class_ids)
        work_out.enqueue(name, cohort.course.pk, class_ids)


@task
def work_out(name: str, course_id: int, class_ids: list[int] | None) -> None:
    for course in Course.objects.filter(pk=course_id):
        _keep(name, Cohort.of(course, class_ids))


def _keep(name: str, cohort: Cohort) -> Summary:
    key, began = _key(name, cohort), timezone.now()
    summary = Summary(SUMMARIES[name](cohort), began)
    cache.set(key, summary, KEPT_SECONDS)
    return summary


def _key(name: str, cohort: Cohort) -> str:
    """What was worked out before or during a regrade ends with it."""
    regrades = Regrade.objects.filter(lesson__course=cohort.course).finished().count()
    facts = cohort.course.version, regrades, cohort.class_ids and sorted(cohort.class_ids)
    return f"summary:{name}:{sha256(repr(facts).encode()).hexdigest()}"
