"""A course's grade: the weighted mean of each quiz's best score. All of it is exact."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count, TextChoices, TextField
from django.db.models.functions import Cast
from django.utils.translation import gettext_lazy as _

from courses.models import Course
from courses.schedule.closes import closed_quizzes
from learning.models import Drop, Excusal
from quizzes.models import QuestionVersion
from quizzes.results import results_around
from quizzes.scores import read_fraction

NOTHING = Fraction(0)


class Quiz(NamedTuple):
    id: int
    slug: str
    title: str
    module_id: int
    weight: Fraction | None  # as the author gave it


class State(TextChoices):
    TAKEN = "taken"
    MISSED = "missed", _("Missed")
    TO_COME = "not taken yet", _("Not taken yet")
    EXCUSED = "excused", _("Excused")
    VOID = "withdrawn", _("Withdrawn")


UNCOUNTED = State.EXCUSED, State.VOID


class Mark(NamedTuple):
    quiz: Quiz
    state: State
    score: Fraction
    dropped: bool
    share: Fraction  # of the grade


@dataclass(frozen=True)
class Scheme:
    """How one course's grade is made up."""

    course: Course
    quizzes: list[Quiz]
    drops: Mapping[int, int]  # how many, by module
    void: Collection[int]  # lessons with no question left that counts

    @cached_property
    def ids(self) -> set[int]:
        return {quiz.id for quiz in self.quizzes}

    @cached_property
    def scale(self) -> int:
        """Makes each weight a whole number, since those add up much faster than fractions."""
        return math.lcm(*(quiz.weight.denominator for quiz in self.quizzes if quiz.weight))

    @cached_property
    def own_weights(self) -> dict[int, int]:
        given = [quiz for quiz in self.quizzes if quiz.weight is not None]
        return {quiz.id: int((quiz.weight or 0) * self.scale) for quiz in given}

    @cached_property
    def left_of_100(self) -> int:
        """What the quizzes without a weight share equally."""
        return max(0, 100 * self.scale - sum(self.own_weights.values()))

    @cached_property
    def weighed(self) -> set[int]:
        """The quizzes that count for something."""
        return {id_ for id_ in self.ids if self.own_weights.get(id_, self.left_of_100)}

    def weights_among(self, kept: set[int]) -> dict[int, int]:
        """In proportion to each quiz's weight, when only `kept` share what is left of 100."""
        sharing = max(1, len(kept - self.own_weights.keys()))
        own = {id_: weight * sharing for id_, weight in self.own_weights.items()}
        return dict.fromkeys(self.ids, self.left_of_100) | own

    @cached_property
    def droppable(self) -> dict[int, list[Quiz]]:
        """By module. An exam with a weight is never dropped in place of a quiz without one."""
        modules = defaultdict(list)
        for quiz in self.quizzes:
            if quiz.id in self.weighed:
                modules[quiz.module_id].append(quiz)
        return {
            module_id: [quiz for quiz in own if quiz.weight is None] or own
            for module_id, own in modules.items()
        }


class Grade:
    """One learner's. `final` and `so_far` are None if nothing counts towards them.

    `scores` is by lesson, with None where every question that was asked is void.
    """

    def __init__(
        self,
        scheme: Scheme,
        scores: Mapping[int, Fraction | None],
        excused: Collection[int] = (),
        closed: Collection[int] = (),
    ) -> None:
        self.scheme = scheme
        self.excused = scheme.ids.intersection(excused)
        asked = scheme.ids - self.excused
        self.taken = {id_: s for id_, s in scores.items() if s is not None and id_ in asked}
        untaken = asked.difference(self.taken)
        self.void = untaken & {*scores, *scheme.void}
        self.missed = untaken.intersection(closed) - self.void

        self._counted = (asked - self.void) & scheme.weighed
        self._kept = self._counted - self._lowest(self._counted)
        self._weights = scheme.weights_among(self._kept)
        # Scores are added up over a common denominator, which is many times as quick.
        ratios = {id_: score.as_integer_ratio() for id_, score in self.taken.items()}
        self._common = common = math.lcm(*{below for _above, below in ratios.values()})
        self._earned = {
            id_: above * common // below * self._weights[id_]
            for id_, (above, below) in ratios.items()
        }
        self.final = self._mean(self._kept)  # missing work counts as 0
        done = self._counted & {*self.taken, *self.missed}
        self.so_far = self._mean(done - self._lowest(done))

    def state_of(self, quiz_id: int) -> State:
        if quiz_id in self.taken:
            return State.TAKEN
        if quiz_id in self.excused:
            return State.EXCUSED
        if quiz_id in self.void:
            return State.VOID
        return State.MISSED if quiz_id in self.missed else State.TO_COME

    @cached_property
    def marks(self) -> list[Mark]:
        """How it is made up, quiz by quiz."""
        total = sum(self._weights[id_] for id_ in self._kept)
        shares = {id_: Fraction(self._weights[id_], total) for id_ in self._kept}
        dropped = self._counted - self._kept
        return [
            Mark(
                quiz=quiz,
                state=self.state_of(quiz.id),
                score=self.taken.get(quiz.id, NOTHING),
                dropped=quiz.id in dropped,
                share=shares.get(quiz.id, NOTHING),
            )
            for quiz in self.scheme.quizzes
        ]

    def _lowest(self, ids: set[int]) -> set[int]:
        """Those to drop. A module keeps at least one, and of equal scores the heaviest goes."""
        lowest: set[int] = set()
        for module_id, count in self.scheme.drops.items():
            own = [quiz for quiz in self.scheme.droppable.get(module_id, []) if quiz.id in ids]
            own.sort(key=lambda quiz: (self.taken.get(quiz.id, NOTHING), -(quiz.weight or 0)))
            lowest.update(quiz.id for quiz in own[: min(count, len(own) - 1)])
        return lowest

    def _mean(self, ids: set[int]) -> Fraction | None:
        earned = sum([self._earned[id_] for id_ in ids.intersection(self.taken)])
        possible = self._common * sum([self._weights[id_] for id_ in ids])
        return Fraction(earned, possible) if ids else None


def read_scheme(course: Course) -> Scheme:
    lessons = course.lessons.live().filter(published__question_count__gt=0).in_order()
    rows = lessons.values_list(
        "id", "slug", "title", "module", "published__quiz", "published", "published__question_count"
    )
    quizzes, sizes = [], {}
    for id_, slug, title, module_id, rules, revision_id, questions in rows:
        weight = None if rules.get("weight") is None else Fraction(str(rules["weight"]))
        quizzes.append(Quiz(id_, slug, title, module_id, weight))
        sizes[revision_id] = questions
    voided = QuestionVersion.objects.filter(revision__in=sizes, question__voided=True)
    counts = voided.values_list("revision__lesson", "revision").annotate(Count("id"))
    void = {lesson_id for lesson_id, revision_id, count in counts if count == sizes[revision_id]}
    drops = dict(Drop.objects.filter(module__course=course).values_list("module", "count"))
    return Scheme(course, quizzes, drops, void)


def grades_of(
    scheme: Scheme,
    learner_ids: Collection[int],
    instead: Mapping[int, dict[int, Fraction | None]] | None = None,
) -> dict[int, Grade]:
    """In a fixed number of queries. `instead` has scores that replace some learners' results."""
    scores: dict[int, dict[int, Fraction | None]] = defaultdict(dict)
    results = results_around(learner_ids, scheme.ids)
    as_text = Cast("best", TextField())  # the field's own conversion takes as long as the query
    for learner_id, lesson_id, best in results.values_list("learner", "lesson", as_text):
        scores[learner_id][lesson_id] = best and read_fraction(best)
    scores.update(instead or {})
    excused = defaultdict(set)
    excusals = Excusal.objects.filter(learner__in=learner_ids)
    for learner_id, lesson_id in excusals.values_list("learner", "lesson"):
        excused[learner_id].add(lesson_id)
    closed = closed_quizzes(scheme.course, learner_ids)
    return {id_: Grade(scheme, scores[id_], excused[id_], closed[id_]) for id_ in learner_ids}


def is_being_regraded(course: Course) -> bool:
    """Until a regrade has reached every attempt, no grade of the course is final."""
    return course.lessons.filter(regrades__pending__isnull=False).exists()


def grade_of(course: Course, learner_id: int) -> Grade:
    return grades_of(read_scheme(course), [learner_id])[learner_id]
