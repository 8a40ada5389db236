"""Pick one choice, or tick several. A response is the sorted indexes of the choices picked."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import NamedTuple

from markup.document import Choice, Question
from quizzes.kinds.base import (
    Kind,
    Namer,
    Pick,
    Response,
    Shown,
    Tally,
    Unmappable,
    as_written,
    letter,
    pair_up,
    percentage,
)


class Row(NamedTuple):
    html: str
    box: str
    picked: bool
    tone: str = ""
    feedback: str = ""


class ChoiceKind(Kind):
    template = "quizzes/choice.html"

    @property
    def several(self) -> bool:
        return len(self.question.key) > 1

    def read(self, values: Sequence[str], order: Sequence[int]) -> Response:
        return sorted(choice for place, choice in enumerate(order) if str(place) in values)

    def values(self, response: Response, order: Sequence[int]) -> list[str]:
        return [str(place) for place, choice in enumerate(order) if choice in response]

    def rows(self, shown: Shown) -> list[Row]:
        box = "checkbox" if self.several or len(shown.response) > 1 else "radio"
        rows = []
        for index in shown.order:
            choice, picked = self.question.choices[index], index in shown.response
            row = Row(choice.html, box, picked)
            if shown.marks is not None:
                row = row._replace(tone=_tone(choice, picked), feedback=choice.feedback_html)
            rows.append(row)
        return rows

    def marks(self, response: Response) -> list[Fraction]:
        if set(response) == self.question.key:
            return [Fraction(1)]
        if not self.several and len(response) != 1:
            return [Fraction(0)]
        earned = sum((self._worth(self.question.choices[n]) for n in response), Fraction(0))
        return [min(max(earned, Fraction(0)), Fraction(1))]

    def _worth(self, choice: Choice) -> Fraction:
        """The right choices share the mark and the wrong ones its loss: ticking all earns 0."""
        if choice.credit is not None:
            return percentage(choice.credit)
        rights = len(self.question.key)
        if choice.right:
            return Fraction(1, rights)
        return Fraction(-1, len(self.question.choices) - rights)

    @property
    def key(self) -> Response:
        return sorted(self.question.key)

    @property
    def key_terms(self) -> Hashable:
        return tuple((choice.right, choice.credit) for choice in self.question.choices)

    def carry_key(self, current: Question, response: Response) -> Question:
        self.need_same_kind(current)
        shown = self.question.choices
        twins = {
            old: current.choices[new]
            for old, new in pair_up(shown, current.choices).items()
            if _is_same_choice(shown[old], current.choices[new])
        }
        for index in response:
            if index not in twins and shown[index].right:
                raise Unmappable(f"the choice “{shown[index].text}” is gone or reworded")
        for choice in current.choices:
            if choice.right and choice not in twins.values():
                raise Unmappable(f"the right choice “{choice.text}” was not offered")
        if len(current.key) > 1 and not self.several:
            raise Unmappable("it took one choice, and now needs several")
        choices = (
            replace(twins.get(index, Choice("")), text=choice.text, html=choice.html)
            for index, choice in enumerate(shown)
        )
        return replace(self.question, choices=tuple(choices))

    def with_key(self, response: Response) -> Question:
        offered = enumerate(self.question.choices)
        choices = (Choice(each.text, index in response, html=each.html) for index, each in offered)
        return replace(self.question, choices=tuple(choices))

    def describe(self, response: Response, name: Namer = as_written) -> list[str]:
        return [name(self.question.choices[index]) for index in response]

    def picks(self, response: Response) -> list[Pick]:
        return [Pick(0, text) for text in self.describe(response)]

    def tallies(self, counts: Counter[Pick], right: Mapping[Pick, bool]) -> list[Tally]:
        """Every choice, in the author's order."""
        rows = []
        for index, choice in enumerate(self.question.choices):
            pick = Pick(0, choice.text)
            rows.append(Tally(pick, counts[pick], choice.right, "", letter(index), choice.html))
        if gone := counts.total() - sum(row.times for row in rows):
            rows.append(Tally(Pick(0, ""), gone, False, "A choice that has since changed"))
        return rows

    def mistake(self, chance: Random) -> Response:
        wrong = [n for n in range(len(self.question.choices)) if self.score([n]) < 1]
        weights = [1 / rank for rank in range(1, len(wrong) + 1)]
        return chance.choices(wrong, weights) if wrong else []


def _is_same_choice(old: Choice, new: Choice) -> bool:
    """A changed letter never turns a mark around: "safe" is not "unsafe"."""
    return old.text == new.text or old.right == new.right


def _tone(choice: Choice, picked: bool) -> str:
    if choice.right or choice.credit == 100:
        return "good"
    if not picked:
        return ""
    return "caution" if (choice.credit or 0) > 0 else "bad"
