"""Finding the place of a lesson or a question bank that is imported on its own."""

import re
from dataclasses import replace
from posixpath import dirname, join, normpath, relpath
from typing import TypeVar

from authoring.files.folder import Folder
from authoring.files.layout import banks_of, split_title
from authoring.files.names import is_markdown, name_of
from authoring.files.state import CourseState
from authoring.sync.matching import ALIKE, Candidate, candidates_of
from courses.assets import is_course_path

T = TypeVar("T")
ONLY_QUESTIONS = re.compile(r"(?s)(?:\s|## [^\n]*+|<quiz>.*?</quiz>)*+")


def identify_single(
    folder: Folder, site: CourseState, base: CourseState
) -> tuple[CourseState, bool]:
    """The baseline with one lesson put in, and whether the site has that lesson already.

    A lesson that the site has stays where it is, and the folder's files move there with it.
    """
    [(key, lesson)] = folder.state.lessons.items()
    candidates = candidates_of(folder.state, site, base=base)
    own = candidates.pop(key)
    matches = [
        (bool(own.id) and own.id == other.id, not other.known.archived, own.likeness(other), pk)
        for pk, other in candidates.items()
        if pk in site.lessons and _may_replace(own, other, from_bank=not is_markdown(folder.single))
    ]
    state = replace(base, modules=dict(base.modules), lessons=dict(base.lessons))
    if matches:
        key = max(matches)[-1]
        place = candidates[key].known
        _move_files(folder, lesson.path, place.path)
        text = {name: vars(lesson)[name] for name in ("digest", "source", "unpublished")}
        lesson = replace(
            place, archived=False, alone=place.alone or key not in base.lessons, **text
        )
    else:
        lesson = replace(lesson, alone=True)
        last = next(reversed(site.modules.items()), None)
        if last and not (last[1].title or last[1].archived or last[1].unpublished):
            lesson = replace(lesson, module=last[0])
    state.lessons[key] = lesson
    state.modules.setdefault(lesson.module, (site.modules | folder.state.modules)[lesson.module])
    state.assets = base.assets | folder.state.assets
    return state, bool(matches)


def _may_replace(new: Candidate, old: Candidate, from_bank: bool) -> bool:
    if from_bank and not ONLY_QUESTIONS.fullmatch(split_title(old.source)[1]):
        return False  # A bank has no prose to put in the place of a lesson's.
    if from_bank and new.known.slug == "quiz" and new.likeness(old) < ALIKE / 2:
        return False  # Every lesson's folder has a quiz.json, so that name proves nothing.
    named = new.known.slug == old.known.slug or name_of(new.known.path) == name_of(old.known.path)
    return new.id == old.id if new.id and old.id else named


def _move_files(folder: Folder, old: str, new: str) -> None:
    def moved(files: dict[str, T]) -> dict[str, T]:
        places = (
            normpath(join(dirname(new), relpath(path, dirname(old) or "."))) for path in files
        )
        return {
            new if path == old else place: value
            for place, (path, value) in zip(places, files.items(), strict=True)
            if is_course_path(place)
        }

    folder.assets, folder.state.assets = moved(folder.assets), moved(folder.state.assets)
    folder.originals, folder.questions = moved(folder.originals), moved(folder.questions)
    folder.fronts = moved(folder.fronts)
    folder.banks = banks_of([new], folder.questions)
