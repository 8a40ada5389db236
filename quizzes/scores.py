"""Scores are exact fractions: in the database, and until they are shown."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any

from django.db import models

# Reading one is slow, and a report reads the same few thousands of times.
read_fraction = lru_cache(maxsize=4096)(Fraction)


class FractionField(models.Field):
    """Stored as text such as "2/3", since no decimal holds a third of a point."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: Any) -> Fraction | None:
        return self.to_python(value)

    def to_python(self, value: Any) -> Any:
        return None if value is None else read_fraction(value)

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else str(value)


def percent(score: Fraction) -> str:
    """Rounded down to a tenth, so that a fail never reads as the pass mark: "66.6", "80"."""
    return _percent(*score.as_integer_ratio())


@lru_cache(maxsize=4096)
def _percent(above: int, below: int) -> str:
    return f"{1000 * above // below / 10:g}"


def points(value: Fraction) -> str:
    """Rounded down to a hundredth, so that less than all never reads as all: "1.66", "2"."""
    return f"{math.floor(value * 100) / 100:.10g}"
