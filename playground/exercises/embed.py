"""The `exercise` blocks of a lesson page."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from accounts.csrf import page_token
from courses.models import Lesson
from markup.code import code_block
from markup.document import Exercise
from playground.exercises.blocks import Block
from playground.exercises.forms import METHODS, RequestForm
from playground.exercises.jobs import imports_of
from playground.exercises.server_requests import address_of
from playground.exercises.sources import assets_for, whole_block
from playground.models import ExerciseWork
from playground.progress import SOLVED, person_of, progress_in
from playground.setups.checks import SetupError


def render_exercises(
    request: HttpRequest, lesson: Lesson, exercises: Sequence[Exercise]
) -> list[SafeString]:
    """Return each block's HTML. In a lesson that is not stored they are a preview."""
    progress = progress_in(request, lesson.pk) if lesson.pk else {}
    saved = {}
    if lesson.pk and request.user.pk:
        rows = ExerciseWork.objects.filter(learner_id=request.user.pk, lesson=lesson)
        saved = {work.exercise: work for work in rows.exclude(stamp="")}
    fetch = assets_for(lesson, exercises)
    drawn = []
    for number, exercise in enumerate(exercises, start=1):
        try:
            block = whole_block(exercise.source, lesson.path, fetch)
        except SetupError:
            drawn.append(render_to_string("exercises/block.html#broken"))
            continue
        context = block_context(request, block, f"p-x{number}")
        context |= {"work": saved.get(block.id), "solved": progress.get(block.id) == SOLVED}
        if lesson.pk:
            context["names"] = {"lesson": lesson.pk}
            context["language"] = lesson.language
            context["shelf"] = f"{lesson.pk}:{block.id}"
        else:
            place = {"course": lesson.course.pk, "path": lesson.path}
            context["names"] = place | {"source": exercise.source}
        drawn.append(render_to_string("exercises/block.html", context))
    return drawn


def block_context(request: HttpRequest, block: Block, element_id: str) -> dict[str, Any]:
    return {
        "exercise": block,
        "id": element_id,
        "imports": " ".join(imports_of(block, block.starter)),
        "files": [
            (name, SafeString(code_block(text.rstrip(), name.rpartition(".")[2])))
            for name, text in block.files.items()
            if not name.startswith("_")
        ],
        "addresses": [(file, address_of(index)) for index, file in enumerate(block.servers)],
        "request_form": RequestForm(block) if block.request else None,
        "methods": METHODS,
        "person": person_of(request),
        "csrf_token": page_token(request),
    }
