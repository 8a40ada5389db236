"""How each published question did on first attempts, and what looks wrong with it."""

import json
import math
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from django.db.models import IntegerField, QuerySet, TextField, Value
from django.db.models.functions import Cast, Concat

from quizzes.models import QuestionVersion
from teaching.cohorts import Cohort, LiveLesson
from teaching.keys import Unmappable, find_choice, mark_again
from teaching.rows import Joined
from teaching.statistics import ENOUGH, correlate, cronbach_alpha, rest_score

HARD = Fraction(2, 5)
# Between the answers of one attempt. JSON never holds a bare line break.
APART = "\n"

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
    # Learners, by what they picked, whether it was right, and their score on the other questions.
    answers: Counter[tuple[Picks, bool, float]] = field(default_factory=Counter)
    outdated: bool = False  # the published key would mark some answer differently
    correlation: float | None = None
    flag: str = ""

    @property
    def number(self) -> int:
        return self.version.position + 1

    @property
    def answered(self) -> int:
        return self.answers.total()

    @property
    def right(self) -> int:
        return sum(n for (_, right, _), n in self.answers.items() if right)

    @property
    def share(self) -> Fraction:
        return Fraction(self.right, self.answered or 1)

    @property
    def doubtful(self) -> bool:
        """The fault may be the question's, and not only the teaching's."""
        return self.outdated or (self.correlation or 0) < 0

    @property
    def skipped(self) -> int:
        return sum(n for (picks, _, _), n in self.answers.items() if not picks)

    @property
    def picks(self) -> list[Pick]:
        question = self.version.content
        counts, marks = Counter[int | str | None](), {}
        for (picked, right, _), learners in self.answers.items():
            for pick in picked:
                counts[pick] += learners
                marks[pick] = right
        if question.blanks:
            return [Pick("", "", str(text), marks[text], n) for text, n in counts.most_common(6)]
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


def report_on_quizzes(cohort: Cohort) -> dict[int, QuizReport]:
    """By lesson."""
    versions = QuestionVersion.objects.filter(question__lesson__in=[q.id for q in cohort.quizzes])
    shown = versions.select_related("question").order_by("position").in_bulk()
    sheets = _first_sheets(cohort)
    return {quiz.id: _report(quiz, shown, sheets[quiz.id]) for quiz in cohort.quizzes}


def _first_sheets(cohort: Cohort) -> dict[int, Counter[str]]:
    """By lesson, how many handed in each sheet: JSON of version, mark and picks for each answer."""
    answer = Concat(
        *("answers__version", Value(","), Cast("answers__right", IntegerField()), Value(",")),
        *(Cast("answers__picked", TextField()), Value(APART)),
        output_field=TextField(),
    )
    firsts: QuerySet[Any, Any] = cohort.attempts().filter(number=1, answers__isnull=False)
    rows = firsts.values_list("learner_id", "lesson_id").annotate(sheet=Joined(answer))
    sheets: dict[int, Counter[str]] = defaultdict(Counter)
    for _, lesson_id, sheet in rows.iterator():
        sheets[lesson_id][sheet] += 1
    return sheets


def _report(
    quiz: LiveLesson, shown: dict[int, QuestionVersion], sheets: Counter[str]
) -> QuizReport:
    items = {v.question_id: Item(v) for v in shown.values() if v.revision_id == quiz.revision_id}
    counted = [id_ for id_, item in items.items() if not item.version.question.voided]

    @cache
    def read(answer: str) -> tuple[int, bool, Picks] | None:
        version_id, right, picked = json.loads(f"[{answer}]")
        if (version := shown.get(version_id)) is None or version.question_id not in items:
            return None
        picks = _read_answer(items[version.question_id], version, picked, bool(right))
        return version.question_id, bool(right), picks

    complete, void = Counter[tuple[bool, ...]](), items.keys() - counted
    for sheet, learners in sheets.items():
        answers = list(filter(None, map(read, sheet.split(f"{APART},"))))
        marks = {question: right for question, right, _ in answers if question not in void}
        total, asked = sum(marks.values()), len(marks)
        for question, right, picks in answers:
            items[question].answers[picks, right, rest_score(right, total, asked)] += learners
        if asked == len(counted):
            complete[tuple(map(marks.__getitem__, counted))] += learners

    for item in map(items.__getitem__, counted):
        item.correlation = correlate((ok, rest, n) for (_, ok, rest), n in item.answers.items())
        item.flag = _flag(item)
    alpha = cronbach_alpha(complete)
    return QuizReport(list(items.values()), sheets.total(), alpha, complete.total())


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
    wrong = {n: pick for n, pick in enumerate(item.picks) if pick.letter and not pick.right}
    # About what chance alone would exceed one time in twenty.
    beyond_chance = 1.65 / math.sqrt(item.answered or 1)
    if item.correlation is not None and item.correlation < 0:
        for index, pick in wrong.items():
            cases = ((index in picks, rest, n) for (picks, _, rest), n in item.answers.items())
            if pick.times >= 3 and (correlate(cases) or 0) > beyond_chance:
                return f"Stronger learners pick {pick.letter}: check the key."
        if item.correlation < -beyond_chance:
            return "Stronger learners get this wrong more often: check the wording."
    if item.share < HARD:
        for pick in wrong.values():
            if pick.times > max(item.answered / 2, 1):
                return f"Most learners pick {pick.letter}: check the key, or teach this again."
        if item.answered >= ENOUGH:
            return "Most learners get this wrong: teach it again."
    return ""
