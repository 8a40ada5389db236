"""A cohort at a glance."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from django.utils import timezone

from teaching.attention import QUIET
from teaching.charts import Chart
from teaching.cohorts import Cohort
from teaching.standings import Standing


@dataclass
class Overview:
    learners: int
    started: int
    active: int
    finished: int
    mean_first: float | None
    mean_best: float | None
    charts: list[Chart]


def summarise(cohort: Cohort, standings: list[Standing]) -> Overview:
    seen = [standing.last_active for standing in standings if standing.last_active]
    firsts = [standing.mean_first for standing in standings if standing.mean_first is not None]
    bests = [standing.mean_best for standing in standings if standing.mean_best is not None]
    recently, total = timezone.now() - QUIET, len(cohort.lessons)
    charts = [_how_far(cohort, standings)] if seen and total else []
    return Overview(
        learners=len(standings),
        started=len(seen),
        active=sum(moment >= recently for moment in seen),
        finished=sum(0 < total == len(standing.done) for standing in standings),
        mean_first=fmean(firsts) if firsts else None,
        mean_best=fmean(bests) if bests else None,
        charts=[*charts, _spread(firsts, bests)] if bests else charts,
    )


def _how_far(cohort: Cohort, standings: list[Standing]) -> Chart:
    completed = Counter[int]()
    for done, learners in Counter(standing.done for standing in standings).items():
        completed.update(dict.fromkeys(done, learners))
    counts = [completed[lesson.id] for lesson in cohort.lessons]
    names = [f"{n}. {lesson.title}" for n, lesson in enumerate(cohort.lessons, 1)]
    note = "Learners who completed each lesson." if completed else "No lesson is completed yet."
    step = max(range(1, len(counts)), key=lambda n: counts[n - 1] - counts[n], default=0)
    if step and counts[step] < counts[step - 1]:
        note += f" The biggest drop is at lesson {step + 1}, {cohort.lessons[step].title}."
    labels = [str(n) for n in range(1, len(counts) + 1)]
    return Chart("How far learners get", note, "Lesson", names, labels, {"Completed": counts})


def _spread(firsts: list[float], bests: list[float]) -> Chart:
    floors = range(0, 100, 10)
    names = [f"{floor}% to {floor + 9}.9%" for floor in floors[:-1]] + ["90% to 100%"]
    series = {"First attempts": _tenths(firsts), "Best attempts": _tenths(bests)}
    note = "Learners by their mean quiz score, in percent."
    return Chart("Spread of scores", note, "Mean score", names, [f"{n}+" for n in floors], series)


def _tenths(scores: Iterable[float]) -> Sequence[int]:
    # A mean of exactly 70% may arrive as 0.6999…
    counts = Counter(min(int(score * 10 + 1e-9), 9) for score in scores)
    return [counts[tenth] for tenth in range(10)]
