"""The `playground` blocks of a lesson page."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.safestring import SafeString

from accounts.csrf import page_token
from courses.models import Lesson
from markup.document import Playground
from playground.display.controls import controls, subjects_of
from playground.labs.blocks import read_sound_block
from playground.labs.judging import Lab
from playground.progress import person_of, progress_in
from playground.setups import forms

# These stand in cached HTML for what differs by reader. An author's `<` is always escaped.
_TOKEN, _PERSON = SafeString("<csrf>"), SafeString("<person>")


def render_blocks(
    request: HttpRequest, lesson: Lesson, playgrounds: Sequence[Playground]
) -> list[SafeString]:
    """Return each block's HTML. In a lesson that is not stored they are a preview."""
    sources = [playground.source for playground in playgrounds]
    labs = [block.lab if (block := read_sound_block(source)) else "" for source in sources]
    progress = progress_in(request, lesson.pk) if lesson.pk and any(labs) else {}
    blocks = (
        _render(source, lesson.pk, request.path, number, progress.get(lab, 0))
        for number, (source, lab) in enumerate(zip(sources, labs, strict=True), start=1)
    )
    token, person = page_token(request), person_of(request)
    return [SafeString(html.replace(_TOKEN, token).replace(_PERSON, person)) for html in blocks]


@lru_cache(maxsize=1024)
def _render(source: str, lesson_id: int | None, path: str, number: int, met: int) -> str:
    block = read_sound_block(source)
    if block is None:
        return render_to_string("playground/mistake.html")
    # What the solutions change is in view too, or the learner would have to hunt for it.
    subjects = subjects_of(block.keys, *block.solutions)
    digest = hashlib.sha256(f"{number} {block.setup}".encode()).hexdigest()[:12]
    context = {
        "block_id": f"p-{number}",
        "title": block.title,
        "lab": Lab(lesson_id, block.lab, block.steps).at(met) if block.lab else None,
        "history": f"{lesson_id}-{digest}" if lesson_id else "",
        "form": controls(forms.values_of(block.setup), subjects),
        "back": f"{path}#p-{number}" if lesson_id else "",
        "csrf_token": _TOKEN,
        "person": _PERSON,
    }
    with translation.override("en"):  # whatever the language of the lesson around it
        return render_to_string("playground/block.html", context)
