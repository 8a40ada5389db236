"""What every kind of question can do."""

import re
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from fractions import Fraction
from html import unescape
from itertools import zip_longest
from operator import attrgetter
from random import Random
from typing import Any, ClassVar, NamedTuple

from django.utils.html import strip_tags

from markup.document import BLANK, Choice, Question, Stem

# What a learner gave, as JSON. Only its kind knows the meaning, but an empty one is no answer.
Response = list[Any]
Namer = Callable[[Choice | Stem], str]

COMMONEST = 8
as_written: Namer = attrgetter("text")


class Unmappable(Exception):
    """Says why an answer cannot be held to a later key."""


class Pick(NamedTuple):
    """Something given for one part of a question, in words that outlast a revision."""

    part: int
    text: str


class Tally(NamedTuple):
    """A row of a question's statistics. One with a `letter` was offered, and has `html`."""

    pick: Pick
    times: int
    right: bool
    label: str = ""
    letter: str = ""
    html: str = ""


@dataclass(frozen=True)
class Shown:
    """A question's state on one page. `marks` is None while the key is not shown."""

    order: Sequence[int]  # the indexes of its choices, as dealt
    response: Response
    marks: Sequence[Fraction] | None

    def given(self, part: int) -> Any:
        return self.response[part] if part < len(self.response) else None

    def tone(self, part: int) -> str:
        if self.marks is None:
            return ""
        if self.marks[part] == 1:
            return "good"
        return "caution" if self.marks[part] else "bad"


class Kind(ABC):
    """The rules of one question. It has one or more parts, such as blanks, each with a mark."""

    template: ClassVar[str]
    order_tells_key: ClassVar[bool] = False  # so its choices are always shuffled
    takes_text: ClassVar[bool] = False  # so staff can accept what the author did not foresee

    def __init__(self, question: Question) -> None:
        self.question = question

    @abstractmethod
    def read(self, values: Sequence[str], order: Sequence[int]) -> Response:
        """The response that a form's values stand for. What makes no sense is left out."""

    @abstractmethod
    def values(self, response: Response, order: Sequence[int]) -> list[str]:
        """What the form sends when it shows this response. No value tells the key."""

    @abstractmethod
    def rows(self, shown: Shown) -> Sequence[object]:
        """What the template needs."""

    @property
    @abstractmethod
    def key(self) -> Response:
        """A response that earns full marks."""

    @abstractmethod
    def carry_key(self, current: Question, response: Response) -> Question:
        """This question with the key of `current`, or `Unmappable`."""

    @abstractmethod
    def with_key(self, response: Response) -> Question:
        """This question with a complete response as its key."""

    @abstractmethod
    def describe(self, response: Response, name: Namer = as_written) -> list[str]:
        """A response in words."""

    @abstractmethod
    def picks(self, response: Response) -> list[Pick]:
        """A response as statistics count it."""

    @abstractmethod
    def mistake(self, chance: Random) -> Response:
        """A response short of full marks, for a simulated learner."""

    @property
    def wording(self) -> str:
        """What is asked, without anything of the key."""
        return " ".join(self.question.prompt.split())

    @property
    def offers(self) -> list[str]:
        """With the wording, this tells a question from others."""
        choices, stems = self.question.choices, self.question.stems
        return sorted([choice.text for choice in choices] + [stem.text for stem in stems])

    @property
    def key_in_words(self) -> list[str]:
        return self.describe(self.key)

    @property
    def key_terms(self) -> Hashable:
        """All that `marks` depends on."""
        return tuple(self.key)

    def marks(self, response: Response) -> list[Fraction]:
        """From 0 to 1 for each part. Unless a kind knows better, a part must equal the key's."""
        parts = zip_longest(response, self.key)
        return [Fraction(1 if given == right else 0) for given, right in parts]

    def is_complete(self, response: Response) -> bool:
        return bool(response) and None not in response

    def part_marks(self, response: Response, accepted: Collection[int] = ()) -> list[Fraction]:
        """`accepted` names the parts that staff have declared right."""
        marks = enumerate(self.marks(response))
        return [Fraction(1) if part in accepted else mark for part, mark in marks]

    def score(self, response: Response, accepted: Collection[int] = ()) -> Fraction:
        """From 0 to 1. It is all or nothing unless the author asked for partial credit."""
        marks = self.part_marks(response, accepted)
        share = sum(marks, Fraction(0)) / len(marks)
        return share if share == 1 or self.question.partial else Fraction(0)

    def corrected(self, current: Question, response: Response) -> Question:
        """This question in its own words, as if it had always had the key of `current`."""
        return replace(
            self.carry_key(current, response),
            points=current.points,
            partial=current.partial,
            explanation=current.explanation,
            explanation_html=current.explanation_html,
        )

    def need_same_kind(self, current: Question) -> None:
        if current.kind != self.question.kind:
            raise Unmappable("it is now another kind of question")

    def parts_giving(self, pick: Pick, response: Response) -> list[int]:
        return [pick.part] if pick in self.picks(response) else []

    def label(self, pick: Pick) -> str:
        return pick.text

    def tallies(self, counts: Counter[Pick], right: Mapping[Pick, bool]) -> list[Tally]:
        """The commonest picks for each part."""
        parts = defaultdict(list)
        for pick, times in counts.most_common():
            parts[pick.part].append(Tally(pick, times, right[pick], self.label(pick)))
        return [tally for part in sorted(parts) for tally in parts[part][:COMMONEST]]


def plain(html: str) -> str:
    """What a reader sees. Markdown would hold the blanks' keys and the author's comments."""
    return unescape(strip_tags(html.replace(BLANK, "___"))).strip()


def as_shown(item: Choice | Stem) -> str:
    return plain(item.html)


def letter(index: int) -> str:
    return chr(ord("A") + index)


def percentage(value: float) -> Fraction:
    return Fraction(str(value)) / 100


def read_places(values: Sequence[str], size: int, places: int) -> list[int | None]:
    """`size` values of lists whose options are numbered from 0."""
    known = {str(place): place for place in range(places)}
    padded = [*values, *[""] * size]
    return [known.get(value) for value in padded[:size]]


def pair_up(shown: Sequence[Choice | Stem], current: Sequence[Choice | Stem]) -> dict[int, int]:
    """For the index of each item that is still there, its index now. Places never count."""
    now = {item.text: index for index, item in enumerate(current)}
    twins = {index: now.pop(item.text) for index, item in enumerate(shown) if item.text in now}
    for index, item in enumerate(shown):
        mended = [text for text in now if index not in twins and differs_by_typo(item.text, text)]
        if len(mended) == 1:
            twins[index] = now.pop(mended[0])
    return twins


def differs_by_typo(old: str, new: str) -> bool:
    """Another figure, or a word more such as "not", is no typo."""
    if len(old.split()) != len(new.split()) or re.findall(r"\d", old) != re.findall(r"\d", new):
        return False
    words = zip(old.rstrip(".").split(), new.rstrip(".").split(), strict=False)
    return all(a == b or SequenceMatcher(None, a[:50], b[:50]).ratio() >= 0.75 for a, b in words)
