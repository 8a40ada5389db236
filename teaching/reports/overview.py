"""A cohort at a glance."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Avg, Count, F, IntegerField, Q
from django.db.models.functions import Cast, Floor
from django.utils import timezone

from teaching.cohorts import Cohort
from teaching.reports.attention import QUIET, Attention
from teaching.reports.charts import Chart
from teaching.reports.learners import SLACK

FLOORS = range(0, 100, 10)


@dataclass
class Overview:
    started: int
    active: int
    finished: int
    first: float | None  # the mean of the learners' means
    best: float | None
    charts: list[Chart]
    in_need: int
    most_in_need: list[int]  # their ids


def summarise(cohort: Cohort) -> Overview:
    standings = cohort.standings()
    figures = standings.aggregate(
        started=Count("last_active"),
        active=Count("last_active", filter=Q(last_active__gte=timezone.now() - QUIET)),
        first=Avg("mean_first"),
        best=Avg("mean_best"),
    )
    # Most learners have completed the same lessons as many others.
    patterns = dict(standings.values_list("pattern").annotate(Count("learner")))
    charts = [_how_far(cohort, patterns)] if figures["started"] else []
    most_in_need, in_need = Attention(cohort).most_urgent()
    return Overview(
        **figures,
        finished=patterns.get("1" * len(cohort.lessons), 0) if cohort.lessons else 0,
        charts=charts if figures["best"] is None else [*charts, _spread(cohort)],
        in_need=in_need,
        most_in_need=most_in_need,
    )


def _how_far(cohort: Cohort, patterns: dict[str, int]) -> Chart:
    completed = Counter[int]()
    for pattern, learners in patterns.items():
        completed.update({place: learners for place, done in enumerate(pattern) if done == "1"})
    counts = [completed[place] for place in range(len(cohort.lessons))]
    names = [f"{n}. {lesson.title}" for n, lesson in enumerate(cohort.lessons, 1)]
    note = "Learners who completed each lesson." if completed else "No lesson is completed yet."
    step = max(range(1, len(counts)), key=lambda n: counts[n - 1] - counts[n], default=0)
    if step and counts[step] < counts[step - 1]:
        note += f" The biggest drop is at lesson {step + 1}, {cohort.lessons[step].title}."
    labels = [str(n) for n in range(1, len(counts) + 1)]
    return Chart("How far learners get", note, "Lesson", names, labels, {"Completed": counts})


def _spread(cohort: Cohort) -> Chart:
    firsts, bests = [0] * len(FLOORS), [0] * len(FLOORS)
    scored = cohort.standings().filter(mean_best__isnull=False)
    tenths = scored.values_list(_tenth("mean_first"), _tenth("mean_best"))
    for first, best, learners in tenths.annotate(Count("learner")):
        firsts[min(first, 9)] += learners
        bests[min(best, 9)] += learners
    names = [f"{floor}% to {floor + 9}.9%" for floor in FLOORS[:-1]] + ["90% to 100%"]
    series = {"First attempts": firsts, "Best attempts": bests}
    note = "Learners by their mean quiz score, in percent."
    return Chart("Spread of scores", note, "Mean score", names, [f"{n}+" for n in FLOORS], series)


def _tenth(score: str) -> Cast:
    return Cast(Floor((F(score) + SLACK) * 10), IntegerField())
