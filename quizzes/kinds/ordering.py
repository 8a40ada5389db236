"""Give each item its place. A response is, for each choice, a place from 0 or None."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import NamedTuple

from markup.document import Question
from quizzes.kinds.base import (
    Kind,
    Namer,
    Pick,
    Response,
    Shown,
    Unmappable,
    as_shown,
    as_written,
    pair_up,
    read_places,
)


class Row(NamedTuple):
    html: str
    chosen: int | None
    tone: str
    expected: int | None  # from 1


class OrderingKind(Kind):
    template = "quizzes/ordering.html"
    order_tells_key = True

    def read(self, values: Sequence[str], order: Sequence[int]) -> Response:
        places = dict(zip(order, read_places(values, len(order), len(order)), strict=True))
        response = [places[index] for index in range(len(order))]
        return response if set(response) != {None} else []

    def values(self, response: Response, order: Sequence[int]) -> list[str]:
        given = response or [None] * len(order)
        return ["" if given[index] is None else str(given[index]) for index in order]

    def rows(self, shown: Shown) -> list[Row]:
        rows, key = [], self.key
        for index in shown.order:
            html, tone = self.question.choices[index].html, shown.tone(index)
            expected = key[index] + 1 if tone == "bad" else None
            rows.append(Row(html, shown.given(index), tone, expected))
        return rows

    def marks(self, response: Response) -> list[Fraction]:
        """A place that is given twice counts for neither item."""
        return super().marks([place if response.count(place) == 1 else None for place in response])

    @property
    def key(self) -> Response:
        return [choice.place for choice in self.question.choices]

    def carry_key(self, current: Question, response: Response) -> Question:
        self.need_same_kind(current)
        twins = pair_up(self.question.choices, current.choices)
        if not len(twins) == len(current.choices) == len(self.question.choices):
            raise Unmappable("its items have changed")
        return self.with_key([current.choices[twins[n]].place for n in range(len(twins))])

    def with_key(self, response: Response) -> Question:
        places = zip(self.question.choices, response, strict=True)
        return replace(self.question, choices=tuple(replace(c, place=n) for c, n in places))

    def describe(self, response: Response, name: Namer = as_written) -> list[str]:
        placed = sorted((place, n) for n, place in enumerate(response) if place is not None)
        return [f"{place + 1}. {name(self.question.choices[n])}" for place, n in placed]

    def picks(self, response: Response) -> list[Pick]:
        choices = self.question.choices
        return [
            Pick(part, f"{as_shown(choices[part])}: place {place + 1}")
            for part, place in enumerate(response)
            if place is not None
        ]

    def is_complete(self, response: Response) -> bool:
        return set(response) == set(self.key)

    def mistake(self, chance: Random) -> Response:
        response = self.key
        first = chance.randrange(len(response) - 1)
        response[first], response[first + 1] = response[first + 1], response[first]
        return response
