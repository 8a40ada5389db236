"""A course's grade: the weighted mean of each quiz's best score. All of it is exact."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count, TextChoices
from django.utils.translation import gettext_lazy as _

from courses.models import Course
from courses.schedule.closes import closed_quizzes
from learning.models import Drop, Excusal
from quizzes.models import QuestionVersion, Result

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


@dataclass
class Mark:
    quiz: Quiz
    state: State
    score: Fraction = NOTHING
    dropped: bool = False
    share: Fraction = NOTHING  # of the grade


@dataclass
class Grade:
    """A figure is None if nothing counts towards it."""

    marks: list[Mark]
    final: Fraction | None  # missing work counts as 0
    so_far: Fraction | None  # of what has closed or been taken


@dataclass(frozen=True)
class Scheme:
    """How one course's grade is made up."""

    course: Course
    quizzes: list[Quiz]
    drops: Mapping[int, int]  # how many, by module
    void: Collection[int]  # lessons with no question left that counts

    @cached_property
    def left_of_100(self) -> Fraction:
        """What the quizzes without a weight share equally."""
        return max(NOTHING, 100 - _sum(quiz.weight for quiz in self.quizzes if quiz.weight))

    @cached_property
    def weighed(self) -> set[int]:
        """The quizzes that count for something."""
        left = self.left_of_100
        return {quiz.id for quiz in self.quizzes if (left if quiz.weight is None else quiz.weight)}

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
    own = {"learner__in": learner_ids, "lesson__in": [quiz.id for quiz in scheme.quizzes]}
    scores: dict[int, dict[int, Fraction | None]] = defaultdict(dict)
    results = Result.objects.filter(**own).values_list("learner", "lesson", "best")
    for learner_id, lesson_id, best in results:
        scores[learner_id][lesson_id] = best
    scores.update(instead or {})
    excused = defaultdict(set)
    for learner_id, lesson_id in Excusal.objects.filter(**own).values_list("learner", "lesson"):
        excused[learner_id].add(lesson_id)
    closed = closed_quizzes(scheme.course, learner_ids)
    return {
        id_: work_out(scheme, scores[id_], excused[id_], closed.get(id_, ())) for id_ in learner_ids
    }


def is_being_regraded(course: Course) -> bool:
    """Until a regrade has reached every attempt, no grade of the course is final."""
    return course.lessons.filter(regrades__pending__isnull=False).exists()


def grade_of(course: Course, learner_id: int) -> Grade:
    return grades_of(read_scheme(course), [learner_id])[learner_id]


def work_out(
    scheme: Scheme,
    scores: Mapping[int, Fraction | None],
    excused: Collection[int] = (),
    closed: Collection[int] = (),
) -> Grade:
    """`scores` is by lesson, with None where every question that was asked is void."""
    marks, counted = [], []
    for quiz in scheme.quizzes:
        score = scores.get(quiz.id)
        if quiz.id in excused:
            state = State.EXCUSED
        elif score is not None:
            state = State.TAKEN
        elif quiz.id in scores or quiz.id in scheme.void:
            state = State.VOID
        else:
            state = State.MISSED if quiz.id in closed else State.TO_COME
        marks.append(Mark(quiz, state, score or NOTHING))
        if quiz.id in scheme.weighed and state not in UNCOUNTED:
            counted.append(marks[-1])

    for mark in _lowest(counted, scheme):
        mark.dropped = True
    kept = [mark for mark in counted if not mark.dropped]
    if not kept:
        return Grade(marks, None, None)
    unit = scheme.left_of_100 / max(1, len([mark for mark in kept if mark.quiz.weight is None]))
    total = _total_weight(kept, unit)
    unit_share = unit / total
    for mark in kept:
        mark.share = mark.quiz.weight / total if mark.quiz.weight else unit_share

    done = [mark for mark in counted if mark.state != State.TO_COME]
    low_so_far = {mark.quiz.id for mark in _lowest(done, scheme)}
    so_far = [mark for mark in done if mark.quiz.id not in low_so_far]
    return Grade(marks, _mean(kept, unit), _mean(so_far, unit) if so_far else None)


def _lowest(marks: list[Mark], scheme: Scheme) -> list[Mark]:
    """Those to drop. A module keeps at least one, and of equal scores the heaviest goes."""
    lowest = []
    for module_id, count in scheme.drops.items():
        ids = {quiz.id for quiz in scheme.droppable.get(module_id, [])}
        own = [mark for mark in marks if mark.quiz.id in ids]
        own.sort(key=lambda mark: (mark.score, -(mark.quiz.weight or 0)))
        lowest += own[: min(count, len(own) - 1)]
    return lowest


def _total_weight(marks: list[Mark], unit: Fraction) -> Fraction:
    """`unit` is the weight of a quiz that has none of its own."""
    own = [mark.quiz.weight for mark in marks if mark.quiz.weight]
    return _sum(own) + unit * (len(marks) - len(own))


def _mean(marks: list[Mark], unit: Fraction) -> Fraction:
    weighted = _sum(mark.score * mark.quiz.weight for mark in marks if mark.quiz.weight)
    others = _sum(mark.score for mark in marks if mark.quiz.weight is None)
    return (weighted + unit * others) / _total_weight(marks, unit)


def _sum(fractions: Iterable[Fraction]) -> Fraction:
    """Several times as quick as `sum`, which reduces the fraction at each step."""
    ratios = [fraction.as_integer_ratio() for fraction in fractions]
    common = math.lcm(*(below for _above, below in ratios))
    return Fraction(sum(above * common // below for above, below in ratios), common)
