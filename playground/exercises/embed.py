"""The `exercise` blocks of a lesson page, with the files beside the lesson that they name."""

from pathlib import Path
from typing import Any

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from accounts.csrf import page_token
from courses.models import Lesson
from formats.paths import path_of
from markup.code import code_block
from playground.exercises.blocks import Block, ReadFile, Send, paths_in, read_block
from playground.exercises.jobs import addresses_of, imports_of
from playground.models import ExerciseWork
from playground.progress import SOLVED, person_of, progress_in
from playground.setups.validation import SetupError

# The workbench's exercise, which has nothing to solve.
YOUR_SERVER = Block.model_construct(
    id="your-server",
    title="Your server",
    file="server.py",
    starter=Path(__file__).with_name("server_template.py").read_text(encoding="utf-8"),
    solution="",
    servers=["server.py"],
    request=Send(call="say", arguments={"text": "hello"}, client={"com.example/loud": {}}),
)


def files_beside(lesson: Lesson, sources: list[str]) -> ReadFile:
    """Fetch the files that these blocks name. No page links to them, so learners cannot."""
    named = [path for source in sources for path in paths_in(source)]
    paths = {path: path_of(path, lesson.path) or "" for path in named}
    rows = lesson.course.assets.filter(path__in=paths.values()).values_list("path", "bytes__data")
    found = {path: bytes(data) for path, data in rows}
    return lambda written: found.get(paths.get(written, ""))


def render_exercises(request: HttpRequest, lesson: Lesson, sources: list[str]) -> list[SafeString]:
    progress = progress_in(request, lesson.pk) if lesson.pk else {}
    saved = {}
    if lesson.pk and request.user.pk:
        rows = ExerciseWork.objects.filter(learner_id=request.user.pk, lesson=lesson)
        saved = {work.exercise: work for work in rows.exclude(stamp="")}
    read_file = files_beside(lesson, sources)
    drawn = []
    for number, source in enumerate(sources, start=1):
        try:
            block = read_block(source, read_file)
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
            context["names"] = {"course": lesson.course.pk, "path": lesson.path, "source": source}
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
        "addresses": addresses_of(block),
        "person": person_of(request),
        "csrf_token": page_token(request),
    }
