"""Type into blanks. A response is each blank's text."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import NamedTuple

from django.utils.formats import get_format

from markup.document import BLANK, Accepted, Question
from markup.quiz.blanks import BLANK_SYNTAX, write_answer
from markup.quiz.numbers import is_plain_number, read_number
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


class Row(NamedTuple):
    typed: str
    tone: str
    expected: list[str]
    after: str  # the HTML up to the next blank
    is_doubtful: bool


class TextKind(Kind):
    template = "quizzes/text.html"
    takes_text = True
    max_length = 1000

    def meets(self, typed: str, key: str) -> bool:
        return self.is_same(typed, key)

    def is_same(self, typed: str, other: str) -> bool:
        if is_plain_number(other) and not self.question.literal:
            return read_number(fold(typed)) == read_number(other)
        return same_text(typed, other, match_case=self.question.match_case)

    def example(self, key: str) -> str:
        """Something to type that meets this key."""
        return key

    @property
    def opening(self) -> str:
        return self.question.prompt_html.partition(BLANK)[0]

    @property
    def doubtful(self) -> str:
        """A pattern, for scripts too, of numbers that the reader may mean otherwise than read.

        They are warned, because a mark must not depend on the language that they happened to use.
        """
        marks = ",." if get_format("DECIMAL_SEPARATOR") == "," else ","
        return rf"^[-+−]? ?[1-9]\d?\d?[{marks}]\d\d\d( ?[eEx×*·].*)?$"

    def read(self, values: Sequence[str], order: Sequence[int]) -> Response:
        texts = [value[: self.max_length] for value in self.values(list(values), order)]
        return texts if any(text.strip() for text in texts) else []

    def values(self, response: Response, order: Sequence[int]) -> list[str]:
        size = len(self.question.blanks)
        return [*response, *[""] * size][:size]

    def rows(self, shown: Shown) -> list[Row]:
        rows = []
        for part, after in enumerate(self.question.prompt_html.split(BLANK)[1:]):
            blank = self.question.blanks[part] if shown.marks else ()
            expected = [accepted.text for accepted in blank if accepted.credit == 100]
            typed = shown.given(part) or ""
            is_doubtful = bool(re.match(self.doubtful, fold(typed)))
            rows.append(Row(typed, shown.tone(part), expected, after, is_doubtful))
        return rows

    def marks(self, response: Response) -> list[Fraction]:
        marks = []
        for typed, blank in zip(self.values(response, []), self.question.blanks, strict=True):
            credits = [each.credit for each in blank if self.meets(typed, each.text)]
            marks.append(percentage(max(credits, default=0)))
        return marks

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
        return replace(self.question, blanks=tuple((Accepted(t.strip()),) for t in response))

    def describe(self, response: Response, name: Namer = as_written) -> list[str]:
        return response

    def picks(self, response: Response) -> list[Pick]:
        return [Pick(part, self._fold(text)) for part, text in enumerate(response) if text.strip()]

    def parts_giving(self, pick: Pick, response: Response) -> list[int]:
        typed = response[pick.part] if pick.part < len(response) else ""
        return [pick.part] if typed.strip() and self.is_same(typed, pick.text) else []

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
