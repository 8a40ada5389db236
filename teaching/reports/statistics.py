"""Classical test statistics. Many learners answer alike, so each case comes with a count."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean

# With fewer answers than this, one learner can turn a correlation around.
ENOUGH = 10


def correlate(cases: Iterable[tuple[float, float, int]]) -> float | None:
    """Pearson's r of (mark, score, learners). None if too few, or if a side never varies."""
    marks, scores, learners = list(zip(*cases, strict=True)) or [(), (), ()]
    if sum(learners) < ENOUGH or len(set(marks)) < 2 or len(set(scores)) < 2:
        return None
    spread = math.sqrt(_variance(marks, learners) * _variance(scores, learners))
    return _covariance(marks, scores, learners) / spread


def cronbach_alpha(sheets: Counter[tuple[float, ...]]) -> float | None:
    """For sheets of points for the same questions. None when there is too little to go on."""
    questions, learners = list(zip(*sheets, strict=True)), list(sheets.values())
    totals = [round(sum(sheet), 9) for sheet in sheets]
    if sum(learners) < ENOUGH or len(questions) < 2 or len(set(totals)) < 2:
        return None
    within = sum(_variance(points, learners) for points in questions)
    return len(questions) / (len(questions) - 1) * (1 - within / _variance(totals, learners))


def _covariance(xs: Sequence[float], ys: Sequence[float], counts: Sequence[int]) -> float:
    mean_x, mean_y = fmean(xs, counts), fmean(ys, counts)
    return fmean([(x - mean_x) * (y - mean_y) for x, y in zip(xs, ys, strict=True)], counts)


def _variance(xs: Sequence[float], counts: Sequence[int]) -> float:
    return _covariance(xs, xs, counts)
