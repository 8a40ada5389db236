"""What the rest of the site asks of a lesson's activities, whatever their kind."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.utils.safestring import SafeString

from courses.models import Lesson
from markup.document import Activity, Exercise, Playground, Problem
from playground.exercises.blocks import lab_of as exercise_lab
from playground.exercises.embed import render_exercises
from playground.exercises.sources import check_exercise
from playground.labs import blocks, embed

HasFile = Callable[[str], bool]  # says whether a path, as the lesson has it, is in the course


@dataclass(frozen=True)
class Kind:
    check: Callable[[Any, HasFile], list[Problem]]
    # The key and title of the lab that the activity is, if it is one.
    lab: Callable[[Any], tuple[str, str] | None]
    # Draws all of a lesson's activities of this kind. A lesson that is not stored is a preview.
    render: Callable[[HttpRequest, Lesson, Sequence[Any]], list[SafeString]]


KINDS: dict[type[Activity], Kind] = {
    Playground: Kind(
        lambda fence, _: blocks.check_block(fence), blocks.lab_of, embed.render_blocks
    ),
    Exercise: Kind(check_exercise, exercise_lab, render_exercises),
}


def check_activities(
    activities: Iterable[Activity], has_file: HasFile = lambda path: True
) -> list[Problem]:
    """Check each activity of a lesson, and that no two labs would share their success."""
    problems = []
    lines: dict[str, int] = {}
    for activity in activities:
        problems += KINDS[type(activity)].check(activity, has_file)
        for key in lab_titles([activity]):
            if lines.setdefault(key, activity.line) != activity.line:
                message = f"This lab has the same `id` or goal as the one on line {lines[key]}."
                problems.append(Problem(activity.line, f"{message} Give each its own `id`."))
    return problems


def lab_titles(activities: Iterable[Activity]) -> dict[str, str]:
    """Return each lab's title by its key, in order."""
    labs = (KINDS[type(activity)].lab(activity) for activity in activities)
    return dict(filter(None, labs))


def render_activities(
    request: HttpRequest, lesson: Lesson, activities: Sequence[Activity]
) -> list[SafeString]:
    """Return each activity's HTML, in order."""
    drawn = {}
    for kind in {type(activity) for activity in activities}:
        alike = [activity for activity in activities if type(activity) is kind]
        drawn[kind] = iter(KINDS[kind].render(request, lesson, alike))
    return [next(drawn[type(activity)]) for activity in activities]
