"""How each published question did on first attempts, and what looks wrong with it."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from typing import NamedTuple

from django.db.models import Count, Min

from courses.standings import LiveLesson
from quizzes.kinds import kind_of
from quizzes.kinds.base import Pick, Tally
from quizzes.models import QuestionVersion
from teaching.cohorts import Cohort
from teaching.regrades.corrected_keys import newest_versions, would_change
from teaching.regrades.plans import Case, Cases
from teaching.reports.statistics import ENOUGH, correlate, cronbach_alpha

HARD = Fraction(2, 5)
BATCH = 1000


class Given(NamedTuple):
    """An answer, as statistics see it."""

    question_id: int
    picks: tuple[Pick, ...]
    credit: float
    worth: float


@dataclass
class Item:
    version: QuestionVersion
    # Learners, by their answer and their share of the other questions' points.
    answers: Counter[tuple[Given, float]] = field(default_factory=Counter)
    right_picks: dict[Pick, bool] = field(default_factory=dict)
    outdated: bool = False  # a regrade would mark some answer differently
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
        return sum(n for (given, _), n in self.answers.items() if given.credit == 1)

    @property
    def share(self) -> Fraction:
        return Fraction(self.right, self.answered or 1)

    @property
    def doubtful(self) -> bool:
        """The fault may be the question's, and not only the teaching's."""
        return self.outdated or (self.correlation or 0) < 0

    @property
    def skipped(self) -> int:
        return sum(n for (given, _), n in self.answers.items() if not given.picks)

    @cached_property
    def tallies(self) -> list[Tally]:
        counts = Counter[Pick]()
        for (given, _), learners in self.answers.items():
            counts.update(dict.fromkeys(given.picks, learners))
        return self.version.kind.tallies(counts, self.right_picks)


@dataclass
class QuizReport:
    items: list[Item]
    learners: int
    alpha: float | None
    no_alpha: str  # why it is None
    earlier_answers: int  # to questions that are no longer in the lesson


def report_on_quiz(cohort: Cohort, quiz: LiveLesson) -> QuizReport:
    cases = Cases(quiz.id)
    newest = newest_versions(cases.versions.values(), quiz.revision_id)
    published = [each for each in newest.values() if each.revision_id == quiz.revision_id]
    items = {v.question_id: Item(v) for v in sorted(published, key=lambda each: each.position)}
    counted = [id_ for id_, item in items.items() if not item.version.question.voided]

    @cache
    def read(case: Case) -> Given | None:
        answer = cases.answer(case)
        if (item := items.get(answer.question_id)) is None:
            return None
        item.outdated |= would_change(answer, newest)
        kind = kind_of(answer.keyed)
        picks = kind.picks(answer.response)
        marks = kind.part_marks(answer.response, answer.accepted)
        item.right_picks |= {pick: marks[pick.part] == 1 for pick in picks}
        return Given(answer.question_id, tuple(picks), float(answer.credit), float(answer.worth))

    complete, void = Counter[tuple[float, ...]](), items.keys() - counted
    total = earlier = 0
    for sheet, learners in _first_sheets(cohort, quiz, cases):
        total += learners
        answers = list(filter(None, map(read, sheet)))
        earlier += learners * (len(sheet) - len(answers))
        scored = {given.question_id: given for given in answers if given.question_id not in void}
        earned = sum(given.credit * given.worth for given in scored.values())
        possible = sum(given.worth for given in scored.values())
        for given in answers:
            items[given.question_id].answers[given, _rest(given, earned, possible)] += learners
        if len(scored) == len(counted):
            complete[tuple(scored[id_].credit * scored[id_].worth for id_ in counted)] += learners

    for item in (items[id_] for id_ in counted):
        marks = ((given.credit, rest, n) for (given, rest), n in item.answers.items())
        item.correlation = correlate(marks)
        item.flag = _flag(item)
    no_alpha = _why_no_alpha(total, complete.total(), len(items))
    return QuizReport(list(items.values()), total, cronbach_alpha(complete), no_alpha, earlier)


def _why_no_alpha(learners: int, complete_sheets: int, questions: int) -> str:
    if learners < ENOUGH:
        return "Too few answers"
    if complete_sheets < ENOUGH:
        return "Questions differ by learner"
    return "Scores do not vary" if questions > 1 else "Needs two questions"


def _first_sheets(
    cohort: Cohort, quiz: LiveLesson, cases: Cases
) -> Iterator[tuple[list[Case], int]]:
    """Each set of answers that some first attempt has, and how many learners gave it."""
    alike = cohort.results([quiz]).values("sheet")
    samples = alike.annotate(sample=Min("first_attempt"), learners=Count("*"))
    learners = dict(samples.values_list("sample", "learners"))
    ids = list(learners)
    for start in range(0, len(ids), BATCH):
        for attempt_id, own in cases.read(dict.fromkeys(ids[start : start + BATCH])):
            yield list(own.values()), learners[attempt_id]


def _rest(given: Given, earned: float, possible: float) -> float:
    """The share of the other questions' points. A share still compares when draws differ."""
    others = round(possible - given.worth, 9)
    return round((earned - given.credit * given.worth) / others, 9) if others > 0 else 0


def _flag(item: Item) -> str:
    """The most pressing thing to say about a question, if anything."""
    if item.outdated:
        return "The key has changed since some answers were marked: regrade."
    wrong = [tally for tally in item.tallies if tally.letter and not tally.right]
    # About what chance alone would exceed one time in twenty.
    beyond_chance = 1.65 / math.sqrt(item.answered or 1)
    if item.correlation is not None and item.correlation < 0:
        for tally in wrong:
            cases = ((tally.pick in g.picks, rest, n) for (g, rest), n in item.answers.items())
            if tally.times >= 3 and (correlate(cases) or 0) > beyond_chance:
                return f"Stronger learners pick {tally.letter}: check the key."
        if item.correlation < -beyond_chance:
            return "Stronger learners get this wrong more often: check the wording."
    if item.share < HARD:
        for tally in wrong:
            if tally.times > max(item.answered / 2, 1):
                return f"Most learners pick {tally.letter}: check the key, or teach this again."
        if item.answered >= ENOUGH:
            return "Most learners get this wrong: teach it again."
    return ""
