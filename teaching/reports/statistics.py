"""Classical test statistics. Many learners answer alike, so each case comes with a count."""

import math
from collections import Counter
from collections.abc import Iterable

# With fewer answers than this, one learner can turn a correlation around.
ENOUGH = 10


def _mean(counts: Counter[float]) -> float:
    return sum(value * times for value, times in counts.items()) / counts.total()


def _variance(counts: Counter[float]) -> float:
    mean = _mean(counts)
    return sum((value - mean) ** 2 * times for value, times in counts.items()) / counts.total()


def correlate(cases: Iterable[tuple[float, float, int]]) -> float | None:
    """Pearson's r of (mark, score, learners). None if too few, or if a side never varies."""
    marks, scores, products = Counter[float](), Counter[float](), 0.0
    for mark, score, learners in cases:
        marks[mark] += learners
        scores[score] += learners
        products += mark * score * learners
    if marks.total() < ENOUGH or len(marks) < 2 or len(scores) < 2:
        return None
    covariance = products / marks.total() - _mean(marks) * _mean(scores)
    return covariance / math.sqrt(_variance(marks) * _variance(scores))


def cronbach_alpha(sheets: Counter[tuple[float, ...]]) -> float | None:
    """For sheets of points for the same questions. None when there is too little to go on."""
    questions = len(next(iter(sheets), ()))
    if sheets.total() < ENOUGH or questions < 2:
        return None
    totals, columns = Counter[float](), [Counter[float]() for _ in range(questions)]
    for sheet, learners in sheets.items():
        totals[round(sum(sheet), 9)] += learners
        for column, points in zip(columns, sheet, strict=True):
            column[points] += learners
    if len(totals) < 2:
        return None
    return questions / (questions - 1) * (1 - sum(map(_variance, columns)) / _variance(totals))
