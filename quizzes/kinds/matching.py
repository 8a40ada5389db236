"""Choose a partner for each stem. A response is, for each stem, a choice's index or None."""

import re
from collections.abc import Sequence
from dataclasses import replace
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
    letter,
    pair_up,
    read_places,
)

# A drop-down list holds only plain text, and little of it on a phone.
MORE_THAN_TEXT = re.compile(r"<(?!/?(?:code|em|strong)>)")
SHORT = 32


class Option(NamedTuple):
    label: str
    html: str


class Row(NamedTuple):
    html: str
    options: list[Option]
    chosen: int | None
    tone: str
    expected: str


class MatchingKind(Kind):
    template = "quizzes/matching.html"
    order_tells_key = True

    @property
    def lettered(self) -> bool:
        """Whether the choices stand in a list of their own, and are chosen by their letters."""
        choices = self.question.choices
        return any(MORE_THAN_TEXT.search(c.html) or len(as_shown(c)) > SHORT for c in choices)

    def read(self, values: Sequence[str], order: Sequence[int]) -> Response:
        places = read_places(values, len(self.question.stems), len(order))
        response = [None if place is None else order[place] for place in places]
        return response if set(response) != {None} else []

    def values(self, response: Response, order: Sequence[int]) -> list[str]:
        given = response or [None] * len(self.question.stems)
        return ["" if choice is None else str(order.index(choice)) for choice in given]

    def rows(self, shown: Shown) -> list[Row]:
        dealt, lettered = [self.question.choices[index] for index in shown.order], self.lettered
        options = [
            Option(letter(place) if lettered else as_shown(choice), choice.html)
            for place, choice in enumerate(dealt)
        ]
        rows = []
        for part, stem in enumerate(self.question.stems):
            given, tone = shown.given(part), shown.tone(part)
            chosen = None if given is None else shown.order.index(given)
            expected = options[shown.order.index(stem.partner)].label if tone == "bad" else ""
            rows.append(Row(stem.html, options, chosen, tone, expected))
        return rows

    @property
    def key(self) -> Response:
        return [stem.partner for stem in self.question.stems]

    def carry_key(self, current: Question, response: Response) -> Question:
        self.need_same_kind(current)
        stems = pair_up(self.question.stems, current.stems)
        if not len(stems) == len(current.stems) == len(self.question.stems):
            raise Unmappable("its pairs have changed")
        offered = pair_up(current.choices, self.question.choices)
        key = []
        for index in range(len(stems)):
            partner = current.stems[stems[index]].partner
            if partner not in offered:
                text = current.choices[partner].text
                raise Unmappable(f"the right choice “{text}” was not offered")
            key.append(offered[partner])
        return self.with_key(key)

    def with_key(self, response: Response) -> Question:
        pairs = zip(self.question.stems, response, strict=True)
        return replace(self.question, stems=tuple(replace(s, partner=n) for s, n in pairs))

    def describe(self, response: Response, name: Namer = as_written) -> list[str]:
        return [text for _, text in self._pairs(response, name)]

    def picks(self, response: Response) -> list[Pick]:
        return self._pairs(response, as_shown)

    def _pairs(self, response: Response, name: Namer) -> list[Pick]:
        stems, choices = self.question.stems, self.question.choices
        return [
            Pick(part, f"{name(stems[part])} → {name(choices[choice])}")
            for part, choice in enumerate(response)
            if choice is not None
        ]

    def mistake(self, chance: Random) -> Response:
        response = self.key
        part = chance.randrange(len(response))
        response[part] = (response[part] + 1) % len(self.question.choices)
        return response
