"""An exercise together with the files beside its lesson, which are read when it is used."""

from collections.abc import Callable, Collection, Iterable, Mapping

from courses.models import Course, Lesson
from formats.paths import path_of
from markup.document import Exercise, Problem
from playground.exercises.blocks import Block, read_block, read_sound_block
from playground.setups.checks import SetupError
from playground.setups.fences import problems_in

# Given paths in a course, returns the contents of those that exist.
Fetch = Callable[[Collection[str]], Mapping[str, bytes]]


def from_assets(course: Course) -> Fetch:
    """No page links to these files, so only authors can download them."""

    def fetch(paths: Collection[str]) -> dict[str, bytes]:
        rows = course.assets.filter(path__in=paths).values_list("path", "bytes__data")
        return {path: bytes(data) for path, data in rows}

    return fetch


def assets_for(lesson: Lesson, exercises: Iterable[Exercise]) -> Fetch:
    """As `from_assets`, with one query for all of a lesson's exercises."""
    blocks = filter(None, (read_sound_block(exercise.source) for exercise in exercises))
    paths = {path_of(written, lesson.path) or "" for block in blocks for written in block.paths}
    found = from_assets(lesson.course)(paths)
    return lambda paths: found


def whole_block(source: str, origin: str, fetch: Fetch) -> Block:
    """Read an exercise of the lesson at `origin`. Raises SetupError."""
    block = read_block(source)
    if not block.paths:
        return block
    paths = {written: path_of(written, origin) or "" for written in block.paths}
    found = fetch(set(paths.values()))
    texts = {written: _text(found[path]) for written, path in paths.items() if path in found}
    return read_block(source, texts)


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def check_exercise(exercise: Exercise, has_file: Callable[[str], bool]) -> list[Problem]:
    """`has_file` is asked about each path as the block has it."""

    def read(source: str) -> None:
        for path, place in read_block(source).paths.items():
            if not has_file(path):
                raise SetupError(f"The file {path} is not in the course.", *place)

    return problems_in(exercise, read)
