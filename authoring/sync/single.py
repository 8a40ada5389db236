"""Finding the place of a lesson or a question bank that is imported on its own."""

import re
from dataclasses import replace
from posixpath import dirname, join, normpath, relpath
from typing import TypeVar

from authoring.sync.baselines import Baselines
from authoring.sync.matching import ALIKE, Candidate, candidates_of
from formats.folders.folder import Folder
from formats.folders.layout import banks_of, split_title
from formats.folders.names import is_markdown, name_of
from formats.folders.state import CourseState, LessonState
from formats.paths import is_course_path

T = TypeVar("T")
ONLY_QUESTIONS = re.compile(r"(?s)(?:\s|## [^\n]*+|<quiz[ >].*?</quiz>)*+")


def identify_single(folder: Folder, site: CourseState, singles: CourseState) -> CourseState:
    """The file's lesson under the site's id, or else at the end of the course.

    A lesson that the site has stays where it is, and the folder's files move there with it.
    Only a large bank is several lessons.
    """
    candidates = candidates_of(folder.state, site, base=singles)
    from_bank = not is_markdown(folder.single)
    lessons: dict[int, LessonState] = {}
    for key, lesson in folder.state.lessons.items():
        own = candidates[key]
        matches = [
            (bool(own.id) and own.id == old.id, not old.known.archived, own.likeness(old), pk)
            for pk, old in candidates.items()
            if pk in site.lessons and pk not in lessons and _may_replace(own, old, from_bank)
        ]
        if matches:
            pk = max(matches)[-1]
            _move_files(folder, lesson.path, site.lessons[pk].path)
            place = candidates[pk].known
            lessons[pk] = replace(lesson, path=place.path, slug=place.slug, module=place.module)
        else:
            lessons[key] = lesson
    if from_bank:
        _warn_of_spare_parts(folder, site, lessons)
    new = [lesson for key, lesson in lessons.items() if key not in site.lessons]
    files = replace(folder.state, modules=folder.state.modules if new else {}, lessons=lessons)
    last = next(reversed(site.modules.items()), None)
    if new and last and not (last[1].title or last[1].archived or last[1].unpublished):
        return files.rekeyed({new[0].module: last[0]}, {})
    return files


def _warn_of_spare_parts(folder: Folder, site: CourseState, parts: dict[int, LessonState]) -> None:
    first = next(iter(folder.state.lessons.values()))
    for key, lesson in site.lessons.items():
        is_part = re.fullmatch(rf"{re.escape(first.slug)}-part-\d+", lesson.slug)
        if is_part and key not in parts and not lesson.archived:
            message = f"This bank no longer fills {lesson.path}, which keeps its old questions."
            folder.warn(folder.single, 0, f"{message} Archive that lesson.")


def base_of_single(files: CourseState, site: CourseState, baselines: Baselines) -> CourseState:
    """One file says what its lesson's text is and that the lesson is wanted, and no more."""
    base = CourseState()
    for key, lesson in files.lessons.items():
        if key not in site.lessons:
            continue
        start = baselines.of_lesson(key, lesson.source)
        was = start.lessons.get(key) or replace(lesson, digest="", source="", unpublished=False)
        base.lessons[key] = replace(
            lesson,
            digest=was.digest,
            source=was.source,
            unpublished=was.unpublished,
            archived=site.lessons[key].archived,
        )
        base.assets |= {path: x for path, x in start.assets.items() if path in files.assets}
    return base


def _may_replace(new: Candidate, old: Candidate, from_bank: bool) -> bool:
    if from_bank and not ONLY_QUESTIONS.fullmatch(split_title(old.source)[1]):
        return False  # A bank has no prose to put in the place of a lesson's.
    if from_bank and new.known.slug == "quiz" and new.likeness(old) < ALIKE / 2:
        return False  # Every lesson's folder has a quiz.json, so that name proves nothing.
    named = new.known.slug == old.known.slug or name_of(new.known.path) == name_of(old.known.path)
    return new.id == old.id if new.id and old.id else named


def _move_files(folder: Folder, old: str, new: str) -> None:
    def place_of(path: str) -> str:
        return (
            new if path == old else normpath(join(dirname(new), relpath(path, dirname(old) or ".")))
        )

    def moved(files: dict[str, T]) -> dict[str, T]:
        return {place_of(path): x for path, x in files.items() if is_course_path(place_of(path))}

    folder.assets, folder.originals = moved(folder.assets), moved(folder.originals)
    folder.state.assets, folder.state.files = moved(folder.state.assets), moved(folder.state.files)
    folder.questions, folder.places = moved(folder.questions), moved(folder.places)
    folder.banks = banks_of([new], folder.questions)
