"""How learners fare in each lab, and which protocol mistakes they make."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from statistics import median_low
from typing import NamedTuple

from django.db.models import Count

from courses.models import Lesson, Revision
from playground.activities import lab_titles
from playground.mistakes import Mistake
from teaching.cohorts import Cohort, LiveLesson


class CommonMistake(NamedTuple):
    label: str
    learners: int
    times: int


@dataclass
class Lab:
    lesson: LiveLesson
    title: str
    tried: int = 0
    tries_to_solve: list[int] = field(default_factory=list)
    mistakes: Counter[str] = field(default_factory=Counter)  # learners, by the mistake's label

    @property
    def solved(self) -> int:
        return len(self.tries_to_solve)

    @property
    def success(self) -> Fraction | None:
        return Fraction(self.solved, self.tried) if self.tried else None

    @property
    def usual_tries(self) -> int | None:
        return median_low(self.tries_to_solve) if self.solved else None

    @property
    def top_mistakes(self) -> list[tuple[str, int]]:
        return self.mistakes.most_common(2)


def live_labs(cohort: Cohort) -> dict[tuple[int, str], Lab]:
    """Every published lab in course order, by lesson id and key, with nothing counted yet."""
    with_labs = {lesson.id: lesson for lesson in cohort.lessons if lesson.labs}
    revisions = Revision.objects.filter(
        pk__in=Lesson.objects.filter(pk__in=with_labs).values("published")
    )
    activities = {each.lesson_id: each.activities for each in revisions.only("lesson", "parts")}
    labs: dict[tuple[int, str], Lab] = {}
    for id_, lesson in with_labs.items():
        titles = lab_titles(activities[id_])
        labs |= {(id_, key): Lab(lesson, titles.get(key) or key) for key in lesson.labs}
    return labs


def report_on_labs(cohort: Cohort) -> tuple[list[Lab], list[CommonMistake]]:
    labs = live_labs(cohort)
    for _, lesson_id, key, tries, solved in cohort.lab_tries():
        if lab := labs.get((lesson_id, key)):
            lab.tried += 1
            if solved:
                lab.tries_to_solve.append(tries)

    labels = dict(Mistake.choices)
    who, times = defaultdict(set), Counter[str]()
    slips = cohort.lab_attempts().exclude(mistake="")
    each = slips.values_list("learner_id", "lesson_id", "lab", "mistake")
    for learner_id, lesson_id, key, mistake, count in each.annotate(Count("id")):
        if lab := labs.get((lesson_id, key)):
            label = str(labels.get(mistake, mistake))
            lab.mistakes[label] += 1
            who[label].add(learner_id)
            times[label] += count
    mistakes = [CommonMistake(label, len(who[label]), times[label]) for label in who]
    return list(labs.values()), sorted(mistakes, key=lambda m: (-m.learners, m.label))
