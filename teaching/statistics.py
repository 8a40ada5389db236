"""Classical test statistics. A sheet is one learner's marks: question id to right or wrong."""

from collections.abc import Mapping, Sequence
from statistics import StatisticsError, correlation

# With fewer answers than this, one learner can turn a correlation around.
ENOUGH = 10

Sheet = Mapping[int, bool]


def rest_score(sheet: Sheet, total: int, question: int) -> float:
    """The share right of the other questions. A share still compares when draws differ."""
    return (total - sheet[question]) / max(len(sheet) - 1, 1)


def correlate(flags: Sequence[bool], scores: Sequence[float]) -> float | None:
    """Pearson's r, or None with too few learners or when either side never varies."""
    if len(flags) < ENOUGH or len(set(scores)) < 2:
        return None
    try:
        return correlation(flags, scores)
    except StatisticsError:
        return None


def cronbach_alpha(sheets: Sequence[Sheet], questions: Sequence[int]) -> float | None:
    """For sheets that all hold these questions. None when there is too little to go on."""
    people, items = len(sheets), len(questions)
    if people < ENOUGH or items < 2:
        return None
    # Each variance is multiplied by the square of `people`, which keeps it a whole number.
    rights = [sum(sheet[question] for sheet in sheets) for question in questions]
    of_items = sum(right * (people - right) for right in rights)
    totals = [sum(sheet[question] for question in questions) for sheet in sheets]
    of_totals = people * sum(total**2 for total in totals) - sum(totals) ** 2
    return items / (items - 1) * (1 - of_items / of_totals) if of_totals else None
