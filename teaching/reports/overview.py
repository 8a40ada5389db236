"""A cohort at a glance."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean

from django.db.models import Q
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
    lately = Q(last_active__gte=timezone.now() - QUIET)
    started = cohort.standings().filter(last_active__isnull=False).annotate(active=lately)
    rows = started.values_list("pattern", "mean_first", "mean_best", "active", named=True)
    # Most learners have completed the same lessons as many others.
    patterns = Counter(row.pattern for row in rows)
    firsts = [row.mean_first for row in rows if row.mean_first is not None]
    bests = [row.mean_best for row in rows if row.mean_best is not None]
    charts = [_how_far(cohort, patterns)] if rows else []
    if bests:
        charts.append(_spread(firsts, bests))
    most_in_need, in_need = Attention(cohort).most_urgent()
    return Overview(
        started=len(rows),
        active=len([row for row in rows if row.active]),
        finished=patterns["1" * len(cohort.lessons)],
        first=fmean(firsts) if firsts else None,
        best=fmean(bests) if bests else None,
        charts=charts,
        in_need=in_need,
        most_in_need=most_in_need,
    )


def _how_far(cohort: Cohort, patterns: Counter[str]) -> Chart:
    counts = [0] * len(cohort.lessons)
    for pattern, learners in patterns.items():
        for place, done in enumerate(pattern[: len(counts)]):
            if done == "1":
                counts[place] += learners
    names = [f"{n}. {lesson.title}" for n, lesson in enumerate(cohort.lessons, 1)]
    note = "Learners who completed each lesson." if any(counts) else "No lesson is completed yet."
    step = max(range(1, len(counts)), key=lambda n: counts[n - 1] - counts[n], default=0)
    if step and counts[step] < counts[step - 1]:
        note += f" The biggest drop is at lesson {step + 1}, {cohort.lessons[step].title}."
    labels = [str(n) for n in range(1, len(counts) + 1)]
    return Chart("How far learners get", note, "Lesson", names, labels, {"Completed": counts})


def _spread(firsts: list[float], bests: list[float]) -> Chart:
    names = [f"{floor}% to {floor + 9}.9%" for floor in FLOORS[:-1]] + ["90% to 100%"]
    series = {"First attempts": _by_tenth(firsts), "Best attempts": _by_tenth(bests)}
    note = "Learners by their mean quiz score, in percent."
    return Chart("Spread of scores", note, "Mean score", names, [f"{n}+" for n in FLOORS], series)


def _by_tenth(scores: list[float]) -> list[int]:
    tenths = Counter(int((score + SLACK) * 10) for score in scores)
    tenths[9] += tenths[10]  # full marks
    return [tenths[n] for n in range(len(FLOORS))]
