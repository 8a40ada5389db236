"""The `playground` blocks of a lesson page."""

import hashlib
from functools import cache, lru_cache

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.safestring import SafeString

from accounts.csrf import page_token
from courses.models import Lesson
from playground.labs.blocks import read_block
from playground.labs.judging import Lab
from playground.progress import person_of, progress_in
from playground.setups import forms
from playground.setups.controls import controls, subjects_of
from playground.setups.setup import Setup
from playground.setups.validation import SetupError

# These stand in cached HTML for what differs by reader. An author's `<` is always escaped.
_TOKEN, _PERSON = SafeString("<csrf>"), SafeString("<person>")


def render_blocks(request: HttpRequest, lesson: Lesson, sources: list[str]) -> list[SafeString]:
    progress = cache(lambda: progress_in(request, lesson.pk))  # one query, and only for a lab
    drawn = []
    for number, source in enumerate(sources, start=1):
        try:
            lab = read_block(source).lab
        except SetupError:
            drawn.append(render_to_string("playground/block.html#broken"))
            continue
        met = progress().get(lab, 0) if lab and lesson.pk else 0
        html = _render(source, lesson.pk, request.path, number, met)
        html = html.replace(_TOKEN, page_token(request)).replace(_PERSON, person_of(request))
        drawn.append(SafeString(html))
    return drawn


@lru_cache(maxsize=1024)
def _render(source: str, lesson_id: int | None, path: str, number: int, met: int) -> str:
    block = read_block(source)
    setup = Setup.from_keys(block.keys)
    lab = Lab(lesson_id=lesson_id, key=block.lab, steps=block.goal)
    # What the solutions change is in view too, or the learner would have to hunt for it.
    subjects = subjects_of(block.keys, *(step.solution for step in block.goal))
    digest = hashlib.sha256(f"{number} {setup.to_keys()}".encode()).hexdigest()[:12]
    context = {
        "block_id": f"p-{number}",
        "title": block.title,
        "lab": lab.at(met) if block.goal else None,
        "history": f"{lesson_id}-{digest}" if lesson_id else "",
        "form": controls(forms.values_of(setup), subjects),
        "back": f"{path}#p-{number}" if lesson_id else "",
        "csrf_token": _TOKEN,
        "person": _PERSON,
    }
    with translation.override("en"):  # whatever the language of the lesson around it
        return render_to_string("playground/block.html", context)
