"""What the rest of the site asks of a lesson's activities, whatever their kind."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.utils.safestring import SafeString

from courses.models import Lesson
from markup.document import Activity, Exercise, Playground, Problem
from playground import blocks, embed


@dataclass(frozen=True)
class Kind:
    check: Callable[[Any], list[Problem]]
    # The key and title of the lab that the activity is, if it is one.
    lab: Callable[[Any], tuple[str, str] | None]
    # Draws all of a lesson's activities of this kind. With no lesson they are a preview.
    render: Callable[[HttpRequest, Lesson | None, Sequence[Any]], list[SafeString]]


KINDS: dict[type[Activity], Kind] = {
    Playground: Kind(blocks.check_block, blocks.lab_of, embed.render_blocks),
    Exercise: Kind(
        lambda exercise: [Problem(exercise.line, "This site cannot run exercises.")],
        lambda exercise: None,
        lambda request, lesson, exercises: [SafeString()] * len(exercises),
    ),
}


def check_activities(activities: Iterable[Activity]) -> list[Problem]:
    """Check each activity of a lesson, and that no two labs would share their success."""
    problems = []
    lines: dict[str, int] = {}
    for activity in activities:
        problems += KINDS[type(activity)].check(activity)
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
    request: HttpRequest, lesson: Lesson | None, activities: Sequence[Activity]
) -> list[SafeString]:
    """Return each activity's HTML, in order."""
    drawn = {}
    for kind in {type(activity) for activity in activities}:
        alike = [activity for activity in activities if type(activity) is kind]
        drawn[kind] = iter(KINDS[kind].render(request, lesson, alike))
    return [next(drawn[type(activity)]) for activity in activities]
