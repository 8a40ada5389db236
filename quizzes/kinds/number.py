"""Type numbers into blanks, each with a value, a tolerance or a range as its key."""

from decimal import Decimal, localcontext
from random import Random

from markup.quiz.numbers import Range, read_range
from quizzes.kinds.base import Response
from quizzes.kinds.text import TextKind


class NumberKind(TextKind):
    template = "quizzes/number.html"

    def bounds(self, key: str) -> Range | None:
        return read_range(key)  # a key that staff gave in a regrade need not be a number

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
