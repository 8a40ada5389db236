"""The one place that says what is right and what passes."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from markup.document import Question

if TYPE_CHECKING:
    from quizzes.models import Answer, Attempt


def _plain(text: object) -> str:
    return unicodedata.normalize("NFC", str(text).strip().casefold())


def is_right(question: Question, picked: Sequence[int | str]) -> bool:
    """A question is right or wrong as a whole."""
    if question.blanks:
        return list(map(_plain, picked)) == list(map(_plain, question.blanks))
    return set(picked) == question.key


def set_score(attempt: Attempt, answers: Iterable[Answer]) -> None:
    """Add up marked answers against the attempt's pass mark. Saves nothing."""
    counted = [answer.right for answer in answers if not answer.voided]
    attempt.right, attempt.total = sum(counted), len(counted)
    attempt.passed = attempt.score * 100 >= Fraction(str(attempt.pass_mark))


def grade(attempt: Attempt, answers: Sequence[Answer]) -> None:
    """Mark each answer by the version that was shown, and add up. Saves nothing."""
    for answer in answers:
        answer.right = is_right(answer.version.content, answer.picked)
    set_score(attempt, answers)


def percent(score: Fraction) -> str:
    """Rounded down to a tenth, so that a fail never reads as the pass mark: "66.6", "80"."""
    return f"{math.floor(score * 1000) / 10:g}"
