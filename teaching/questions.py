"""How each published question did on first attempts, and what looks wrong with it."""

import json
import math
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from django.db.models import TextField
from django.db.models.functions import Cast

from quizzes.models import Answer, QuestionVersion
from teaching.cohorts import Cohort
from teaching.keys import Unmappable, find_choice, mark_again
from teaching.statistics import ENOUGH, correlate, cronbach_alpha, rest_score

HARD = Fraction(2, 5)

# Indexes of today's choices, None for one that has gone, or the text that was typed.
Picks = tuple[int | str | None, ...]


class Pick(NamedTuple):
    """A choice, or something typed into the blanks."""

    letter: str
    html: str
    text: str
    right: bool
    times: int


@dataclass
class Item:
    version: QuestionVersion
    # One entry per learner, in the same order.
    marks: list[bool] = field(default_factory=list)
    rests: list[float] = field(default_factory=list)
    picked: list[Picks] = field(default_factory=list)
    outdated: bool = False  # the published key would mark some answer differently
    correlation: float | None = None
    flag: str = ""

    @property
    def number(self) -> int:
        return self.version.position + 1

    @property
    def answered(self) -> int:
        return len(self.marks)

    @property
    def right(self) -> int:
        return sum(self.marks)

    @property
    def share(self) -> Fraction:
        return Fraction(self.right, self.answered or 1)

    @property
    def skipped(self) -> int:
        return self.picked.count(())

    @property
    def picks(self) -> list[Pick]:
        question = self.version.content
        counts = Counter(pick for picks in self.picked for pick in picks)
        if question.blanks:
            typed = {
                pick: mark
                for mark, picks in zip(self.marks, self.picked, strict=True)
                for pick in picks
            }
            return [Pick("", "", str(text), typed[text], n) for text, n in counts.most_common(6)]
        picks = [
            Pick(letter(index), choice.html, choice.text, choice.right, counts[index])
            for index, choice in enumerate(question.choices)
        ]
        gone = Pick("", "", "A choice that has since changed", False, counts[None])
        return [*picks, gone] if gone.times else picks


@dataclass
class QuizReport:
    items: list[Item]
    learners: int
    alpha: float | None
    complete_sheets: int

    @property
    def flagged(self) -> list[Item]:
        return [item for item in self.items if item.flag]

    @property
    def no_alpha(self) -> str:
        """Why `alpha` is None."""
        if self.learners < ENOUGH:
            return "Too few answers"
        if self.complete_sheets < ENOUGH:
            return "Questions differ by learner"
        return "Scores do not vary" if len(self.items) > 1 else "Needs two questions"


def letter(index: int) -> str:
    return chr(ord("A") + index) if index < 26 else str(index + 1)


def report_on_quiz(cohort: Cohort, lesson_id: int, revision_id: int) -> QuizReport:
    versions = QuestionVersion.objects.filter(question__lesson_id=lesson_id)
    shown = versions.select_related("question").order_by("position").in_bulk()
    items = {v.question_id: Item(v) for v in shown.values() if v.revision_id == revision_id}

    @cache
    def read(version_id: int, picked: str, right: bool) -> Picks:
        version = shown[version_id]
        return _read_answer(items[version.question_id], version, json.loads(picked), right)

    firsts = cohort.attempts().filter(lesson_id=lesson_id, number=1)
    rows = Answer.objects.filter(attempt__in=firsts).values_list(
        "attempt_id", "version_id", "right", Cast("picked", TextField())
    )
    answers = defaultdict(list)
    for attempt_id, version_id, right, picked in rows:
        if version_id in shown and (question := shown[version_id].question_id) in items:
            answers[attempt_id].append((question, right, read(version_id, picked, right)))

    counted = {id_ for id_, item in items.items() if not item.version.question.voided}
    sheets = []
    for own in answers.values():
        sheet = {question: right for question, right, _ in own if question in counted}
        sheets.append(sheet)
        total = sum(sheet.values())
        for question, right, picks in own:
            item = items[question]
            item.marks.append(right)
            item.picked.append(picks)
            if question in counted:
                item.rests.append(rest_score(sheet, total, question))

    for id_ in counted:
        item = items[id_]
        item.correlation = correlate(item.marks, item.rests)
        item.flag = _flag(item)
    complete = [sheet for sheet in sheets if len(sheet) == len(counted)]
    alpha = cronbach_alpha(complete, list(counted))
    return QuizReport(list(items.values()), len(sheets), alpha, len(complete))


def _read_answer(item: Item, version: QuestionVersion, picked: list[Any], right: bool) -> Picks:
    old, new = version.content, item.version.content
    with suppress(Unmappable):
        item.outdated |= mark_again(picked, old, new) != right
    if old.blanks:
        typed = [text.strip().casefold() for text in picked]
        return (" | ".join(typed),) if any(typed) else ()
    if version == item.version:
        return tuple(picked)
    return tuple(find_choice(old.choices[index].text, new) for index in picked)


def _flag(item: Item) -> str:
    """The most pressing thing to say about a question, if anything."""
    if item.outdated:
        return "The key has changed since some answers were marked: regrade."
    question = item.version.content
    wrong = {
        letter(index): [index in picks for picks in item.picked]
        for index, choice in enumerate(question.choices)
        if not choice.right
    }
    # About what chance alone would exceed one time in twenty.
    beyond_chance = 1.65 / math.sqrt(item.answered or 1)
    if item.correlation is not None and item.correlation < 0:
        for name, picked in wrong.items():
            if sum(picked) >= 3 and (correlate(picked, item.rests) or 0) > beyond_chance:
                return f"Stronger learners pick {name}: check the key."
        if item.correlation < -beyond_chance:
            return "Stronger learners get this wrong more often: check the wording."
    if item.share < HARD:
        for name, picked in wrong.items():
            if sum(picked) > max(item.answered / 2, 1):
                return f"Most learners pick {name}: check the key, or teach this again."
        if item.answered >= ENOUGH:
            return "Most learners get this wrong: teach it again."
    return ""
