"""How learners fare in each lab, and which protocol mistakes they make."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from statistics import median_low
from typing import NamedTuple

from django.db.models import Count, Q, TextField, Value
from django.db.models.functions import Concat

from courses.models import Revision
from courses.standings import LiveLesson
from playground.activities import lab_titles
from playground.verdicts.mistakes import Mistake
from teaching.cohorts import Cohort


class CommonMistake(NamedTuple):
    label: str
    learners: int
    times: int


@dataclass
class Lab:
    lesson: LiveLesson
    title: str
    tried: int = 0
    tries_to_solve: Counter[int] = field(default_factory=Counter)  # learners, by their tries
    mistakes: Counter[str] = field(default_factory=Counter)  # learners, by the mistake's label

    @property
    def solved(self) -> int:
        return self.tries_to_solve.total()

    @property
    def success(self) -> Fraction | None:
        return Fraction(self.solved, self.tried) if self.tried else None

    @property
    def usual_tries(self) -> int | None:
        return median_low(self.tries_to_solve.elements()) if self.solved else None

    @property
    def top_mistakes(self) -> list[tuple[str, int]]:
        return self.mistakes.most_common(2)


def live_labs(cohort: Cohort) -> dict[tuple[int, str], Lab]:
    """Every published lab in course order, by lesson id and key, with nothing counted yet."""
    with_labs = {lesson.id: lesson for lesson in cohort.lessons if lesson.labs}
    revisions = Revision.objects.filter(pk__in=[each.revision_id for each in with_labs.values()])
    activities = {each.lesson_id: each.activities for each in revisions.only("lesson", "parts")}
    labs: dict[tuple[int, str], Lab] = {}
    for id_, lesson in with_labs.items():
        titles = lab_titles(activities[id_])
        labs |= {(id_, key): Lab(lesson, titles.get(key) or key) for key in lesson.labs}
    return labs


def report_on_labs(cohort: Cohort) -> tuple[list[Lab], list[CommonMistake]]:
    labs = live_labs(cohort)
    name = Concat("lesson", Value("/"), "lab", output_field=TextField())
    live = [f"{lesson_id}/{key}" for lesson_id, key in labs]
    tries = cohort.lab_attempts().alias(name=name).filter(name__in=live)
    by_learner = tries.values_list("lesson", "lab", "learner").annotate(
        tries=Count("*"), successes=Count("success", filter=Q(success=True))
    )
    for lesson_id, key, _, count, successes in by_learner.iterator():
        labs[lesson_id, key].tried += 1
        if successes:
            labs[lesson_id, key].tries_to_solve[count] += 1

    learners = Count("learner", distinct=True)
    slips = tries.exclude(mistake="").order_by("mistake")
    by_lab = slips.values_list("lesson", "lab", "mistake").annotate(n=learners)
    for lesson_id, key, mistake, count in by_lab:
        labs[lesson_id, key].mistakes[_label(mistake)] = count
    overall = slips.values_list("mistake").annotate(n=learners, times=Count("*"))
    mistakes = [CommonMistake(_label(mistake), n, times) for mistake, n, times in overall]
    return list(labs.values()), sorted(mistakes, key=lambda m: (-m.learners, m.label))


def _label(mistake: str) -> str:
    return str(dict(Mistake.choices).get(mistake, mistake))
