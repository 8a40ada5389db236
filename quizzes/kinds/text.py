"""Type into blanks.

A response is each blank's text, as typed. If one is a number such as 1,234 and its page said that
a comma is decimal, DECIMAL_COMMA follows them, so that every later marking agrees.
"""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import NamedTuple

from django.utils.formats import get_format

from markup.document import BLANK, Accepted, Blank, Question
from markup.quiz.blanks import BLANK_SYNTAX, write_answer
from markup.quiz.numbers import Range, is_plain_number, read_range
from quizzes.kinds.base import (
    Kind,
    Namer,
    Pick,
    Response,
    Shown,
    Unmappable,
    as_written,
    percentage,
)
from quizzes.spelling import fold, same_text

DECIMAL_COMMA = "decimal comma"
# Scripts use this pattern too.
TWO_WAYS = r"^[-+−]? ?[1-9]\d?\d?{mark}\d\d\d( ?[eEx×*·].*)?$"
WITH_COMMA = re.compile(TWO_WAYS.format(mark=","))
WITH_POINT = re.compile(TWO_WAYS.format(mark=r"\."))
THOUSANDS_COMMA = re.compile(r"(?<![\d.,])[1-9]\d{0,2},\d{3}(?!\d)")


def _reads_two_ways(texts: list[str]) -> bool:
    return any(WITH_COMMA.match(text) or WITH_POINT.match(text) for text in map(fold, texts))


class Row(NamedTuple):
    typed: str
    tone: str
    expected: list[str]
    after: str  # the HTML up to the next blank
    is_doubtful: bool
    has_decimal_comma: bool


class TextKind(Kind):
    template = "quizzes/text.html"
    takes_text = True
    max_length = 1000
    doubtful = WITH_COMMA.pattern

    def bounds(self, key: str) -> Range | None:
        """The numbers that meet a key, unless it is compared as text."""
        if self.question.literal or not is_plain_number(key):
            return None
        return read_range(key)

    def meets(self, typed: str, key: str) -> bool:
        if bounds := self.bounds(key):
            return bounds.holds(fold(typed))
        return same_text(typed, key, match_case=self.question.match_case)

    def example(self, key: str) -> str:
        """Something to type that meets this key."""
        return key

    @property
    def opening(self) -> str:
        return self.question.prompt_html.partition(BLANK)[0]

    def read(self, values: Sequence[str], order: Sequence[int]) -> Response:
        texts = [value[: self.max_length] for value in self.values(list(values), order)]
        if not any(text.strip() for text in texts):
            return []
        says_comma = "," in values[len(texts) :]
        return [*texts, DECIMAL_COMMA] if says_comma and _reads_two_ways(texts) else texts

    def _has_decimal_comma(self, response: Response) -> bool:
        return DECIMAL_COMMA in response[len(self.question.blanks) :]

    def _meant(self, response: Response) -> list[str]:
        """Each blank's text, spelt as a key would be."""
        texts = self.values(response, [])
        if not self._has_decimal_comma(response):
            return texts
        return list(map(self._with_decimal_comma, texts, self.question.blanks))

    def _with_decimal_comma(self, typed: str, blank: Blank) -> str:
        keys = [each.text for each in blank if self.bounds(each.text)]
        number = fold(typed)
        if keys and WITH_POINT.match(number):  # code and calculators write a decimal point too
            return max(typed, number.replace(".", ""), key=lambda text: self._mark(text, blank))
        # A key that is itself written as 1,234 is met by the same spelling.
        if keys and WITH_COMMA.match(number) and not any(map(THOUSANDS_COMMA.search, keys)):
            return number.replace(",", ".")
        return typed

    def values(self, response: Response, order: Sequence[int]) -> list[str]:
        size = len(self.question.blanks)
        return [*response, *[""] * size][:size]

    def rows(self, shown: Shown) -> list[Row]:
        rows = []
        comma = get_format("DECIMAL_SEPARATOR") == ","
        if _reads_two_ways(shown.response):  # it keeps its meaning in another language
            comma = self._has_decimal_comma(shown.response)
        for part, after in enumerate(self.question.prompt_html.split(BLANK)[1:]):
            blank = self.question.blanks[part] if shown.marks else ()
            expected = [accepted.text for accepted in blank if accepted.credit == 100]
            typed = shown.given(part) or ""
            is_doubtful = bool(WITH_COMMA.match(fold(typed)))
            rows.append(Row(typed, shown.tone(part), expected, after, is_doubtful, comma))
        return rows

    def marks(self, response: Response) -> list[Fraction]:
        return list(map(self._mark, self._meant(response), self.question.blanks))

    def _mark(self, text: str, blank: Blank) -> Fraction:
        credits = [each.credit for each in blank if self.meets(text, each.text)]
        return percentage(max(credits, default=0))

    @property
    def key(self) -> Response:
        best = (max(blank, key=lambda each: each.credit) for blank in self.question.blanks)
        return [self.example(accepted.text) for accepted in best]

    @property
    def key_terms(self) -> Hashable:
        question = self.question
        blanks = [{(self._fold(a.text), a.credit) for a in blank} for blank in question.blanks]
        return question.kind, question.match_case, question.literal, *map(frozenset, blanks)

    def carry_key(self, current: Question, response: Response) -> Question:
        if len(current.blanks) != len(self.question.blanks):
            raise Unmappable("its blanks have changed")
        return replace(current, prompt=self.question.prompt, prompt_html=self.question.prompt_html)

    def with_key(self, response: Response) -> Question:
        blanks = tuple((Accepted(text.strip()),) for text in self._meant(response))
        return replace(self.question, blanks=blanks)

    def describe(self, response: Response, name: Namer = as_written) -> list[str]:
        return response[: len(self.question.blanks)]

    def picks(self, response: Response) -> list[Pick]:
        texts = enumerate(self._meant(response))
        return [Pick(part, self._fold(text)) for part, text in texts if text.strip()]

    def parts_giving(self, pick: Pick, response: Response) -> list[int]:
        # What staff accepted is no range, whatever the kind.
        as_text = TextKind(self.question)
        own = [each.text for each in self.picks(response) if each.part == pick.part]
        return [pick.part] if own and as_text.meets(own[0], pick.text) else []

    def label(self, pick: Pick) -> str:
        return f"Blank {pick.part + 1}: {pick.text}" if len(self.question.blanks) > 1 else pick.text

    def mistake(self, chance: Random) -> Response:
        response = self.key
        response[chance.randrange(len(response))] = "a simulated guess"
        return response

    @property
    def wording(self) -> str:
        return " ".join(BLANK_SYNTAX.sub("___", self.question.prompt).split())

    @property
    def key_in_words(self) -> list[str]:
        return [" or ".join(map(write_answer, blank)) for blank in self.question.blanks]

    @property
    def offers(self) -> list[str]:
        return sorted(accepted.text for blank in self.question.blanks for accepted in blank)

    def is_complete(self, response: Response) -> bool:
        return all(text.strip() for text in self.values(response, []))

    def _fold(self, text: str) -> str:
        return fold(text, match_case=self.question.match_case)
