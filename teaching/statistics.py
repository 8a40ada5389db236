"""Classical test statistics. Many learners answer alike, so each case comes with a count."""

import math
from collections import Counter
from collections.abc import Iterable

# With fewer answers than this, one learner can turn a correlation around.
ENOUGH = 10


def rest_score(right: bool, total: int, asked: int) -> float:
    """The share right of the other questions. A share still compares when draws differ."""
    return (total - right) / max(asked - 1, 1)


def correlate(cases: Iterable[tuple[bool, float, int]]) -> float | None:
    """Pearson's r of (yes or no, score, learners). None if too few, or if a side never varies."""
    scores, yes, of_yes = Counter[float](), 0, 0.0
    for flag, score, learners in cases:
        scores[score] += learners
        yes += flag * learners
        of_yes += flag * learners * score
    people = scores.total()
    if people < ENOUGH or len(scores) < 2 or yes in (0, people):
        return None
    mean = sum(score * learners for score, learners in scores.items()) / people
    spread = sum((score - mean) ** 2 * learners for score, learners in scores.items())
    return (of_yes - yes * mean) / math.sqrt(spread * yes * (people - yes) / people)


def cronbach_alpha(sheets: Counter[tuple[bool, ...]]) -> float | None:
    """For sheets of marks to the same questions. None when there is too little to go on."""
    people, questions = sheets.total(), len(next(iter(sheets), ()))
    if people < ENOUGH or questions < 2:
        return None
    # Each variance is multiplied by the square of `people`, which keeps it a whole number.
    rights = [sum(marks[k] * n for marks, n in sheets.items()) for k in range(questions)]
    of_items = sum(right * (people - right) for right in rights)
    squares = sum(sum(marks) ** 2 * n for marks, n in sheets.items())
    of_totals = people * squares - sum(rights) ** 2
    return questions / (questions - 1) * (1 - of_items / of_totals) if of_totals else None
