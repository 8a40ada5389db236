"""Type numbers into blanks, each with a value, a tolerance or a range as its key."""

from decimal import Decimal, localcontext
from random import Random

from markup.quiz.numbers import read_range
from quizzes.kinds.base import Response
from quizzes.kinds.text import TextKind
from quizzes.spelling import fold


class NumberKind(TextKind):
    template = "quizzes/number.html"

    def meets(self, typed: str, key: str) -> bool:
        bounds = read_range(key)
        # A key that staff gave in a regrade need not be a number.
        return bounds.holds(fold(typed)) if bounds else self.is_same(typed, key)

    def example(self, key: str) -> str:
        if (bounds := read_range(key)) is None:
            return key
        middle = (bounds.low + bounds.high) / 2
        with localcontext(prec=90):
            return str(Decimal(middle.numerator) / middle.denominator)

    def mistake(self, chance: Random) -> Response:
        response = self.key
        response[chance.randrange(len(response))] = str(chance.randrange(2, 6))
        return response if self.score(response) < 1 else []
