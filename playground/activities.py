"""What the rest of the site asks of a lesson's activities: playgrounds and exercises."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from django.http import HttpRequest
from django.utils.safestring import SafeString

from courses.models import Lesson
from markup.document import Activity, Exercise, Playground, Problem
from playground.exercises import blocks as exercises
from playground.exercises.embed import render_exercises
from playground.labs import blocks as playgrounds
from playground.labs.embed import render_blocks
from playground.setups.fences import line_of
from playground.setups.validation import SetupError

HasFile = Callable[[str], bool]  # says whether a path, as the lesson has it, is in the course


def _lab_in(activity: Activity, has_file: HasFile = lambda path: True) -> dict[str, str]:
    """Return the activity's title by its key, if it is a lab. Raises SetupError."""
    if isinstance(activity, Exercise):
        exercise = exercises.read_block(
            activity.source, lambda path: exercises.UNREAD if has_file(path) else None
        )
        return {exercise.id: exercise.title}
    block = playgrounds.read_block(activity.source)
    return {block.lab: block.title or block.goal[0].say} if block.goal else {}


def check_activities(
    activities: Iterable[Activity], has_file: HasFile = lambda path: True
) -> list[Problem]:
    """Check each activity of a lesson, and that no two labs would share their success."""
    problems = []
    lines: dict[str, int] = {}
    for activity in activities:
        try:
            lab = _lab_in(activity, has_file)
        except SetupError as error:
            message = f"{activity.kind.title()} block: {error}"
            problems.append(Problem(line_of(activity, error), message))
            continue
        for key in lab:
            if lines.setdefault(key, activity.line) != activity.line:
                message = f"This lab has the same `id` or goal as the one on line {lines[key]}."
                problems.append(Problem(activity.line, f"{message} Give each its own `id`."))
    return problems


def lab_titles(activities: Iterable[Activity]) -> dict[str, str]:
    """Return each lab's title by its key, in order."""
    titles: dict[str, str] = {}
    for activity in activities:
        with suppress(SetupError):
            titles |= _lab_in(activity)
    return titles


def render_activities(
    request: HttpRequest, lesson: Lesson, activities: Sequence[Activity]
) -> list[SafeString]:
    """Return each activity's HTML, in order. In a lesson that is not stored they are a preview."""
    drawn = {}
    for kind, render in (Playground, render_blocks), (Exercise, render_exercises):
        if sources := [each.source for each in activities if isinstance(each, kind)]:
            drawn[kind.kind] = iter(render(request, lesson, sources))
    return [next(drawn[activity.kind]) for activity in activities]
