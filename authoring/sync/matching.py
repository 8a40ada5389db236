"""Telling which of the site's lessons and modules the files mean."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import cached_property
from heapq import nlargest, nsmallest
from itertools import pairwise
from posixpath import dirname, join, normpath, relpath
from typing import Generic, TypeVar
from zlib import crc32

from formats.folders.config import DEFAULTS
from formats.folders.course import CourseState, Folder, LessonState
from formats.folders.layout import banks_of, split_title
from formats.folders.names import is_markdown, name_of
from formats.paths import is_course_path
from markup.front import read_front_matter

SAMPLE = 200  # pairs of words that stand for a lesson's text
ALIKE = 0.6  # the share of them that a renamed lesson keeps
COMMON = 20  # a trait is followed to no more lessons, so that time does not grow with the square
ONLY_QUESTIONS = re.compile(r"(?s)(?:\s|## [^\n]*+|<quiz[ >].*?</quiz>)*+")

T = TypeVar("T")


class Candidate:
    """A lesson, as the files last `had` it and with its text of today."""

    def __init__(self, had: LessonState, source: str) -> None:
        self.had, self.source = had, source

    @cached_property
    def id(self) -> str:
        return read_front_matter(self.source).id

    @cached_property
    def sample(self) -> frozenset[int]:
        """The same few pairs of words are picked from any text that has them."""
        words = re.findall(r"[\u3040-\u9fff]|\w+", self.source.casefold())
        pairs = {crc32(f"{first} {second}".encode()) for first, second in pairwise(words)}
        return frozenset(nsmallest(SAMPLE, pairs))

    def likeness(self, other: "Candidate") -> float:
        shared = len(self.sample & other.sample)
        return 2 * shared / (len(self.sample) + len(other.sample)) if shared else 0

    def may_be(self, other: "Candidate") -> bool:
        return not self.id or not other.id or self.id == other.id


class Pairing(Generic[T]):
    """Pairs each new item with at most one old one, by the first rule that fits."""

    def __init__(self, new: dict[int, T], old: dict[int, T]) -> None:
        self.new, self.old = dict(new), dict(old)
        self.pairs: dict[int, int] = {}

    def take(self, new: int, old: int) -> None:
        if new in self.new and old in self.old:
            del self.new[new], self.old[old]
            self.pairs[new] = old

    def by(
        self,
        traits: Callable[[T], Iterable[Hashable]],
        fit: Callable[[T, T], float] = lambda new, old: 1,
    ) -> None:
        """Pair free items that share a trait, the best fit first. A fit of 0 is none."""
        holders = defaultdict(list)
        for old, item in self.old.items() if self.new else []:
            for trait in filter(None, traits(item)):
                holders[trait].append(old)
        fits: dict[tuple[int, int], float] = {}
        for new, item in self.new.items() if holders else []:
            shared: defaultdict[int, float] = defaultdict(float)
            for trait in traits(item):
                for old in holders[trait][:COMMON]:
                    shared[old] += 1 / len(holders[trait])  # What many have says little.
            for old in nlargest(COMMON, shared, key=shared.__getitem__):
                fits[new, old] = fit(item, self.old[old])
        for new, old in sorted(fits, key=fits.__getitem__, reverse=True):
            if fits[new, old]:
                self.take(new, old)


def identify(files: CourseState, site: CourseState, base: CourseState) -> tuple[CourseState, bool]:
    """The files under the site's ids, and whether they are recognisably the same course.

    Whatever was in the folder last time, and is not now, comes back as archived.
    """
    pairing = _candidates(files, site, base)
    pairing.by(lambda x: [(x.had.path, x.had.source)])
    pairing.by(lambda x: [x.id])
    pairing.by(lambda x: [(x.had.slug, x.had.source)])
    pairing.by(lambda x: [x.had.source])
    pairing.by(lambda x: [x.had.path], lambda new, old: new.likeness(old) >= ALIKE)
    pairing.by(lambda x: [x.had.slug], lambda new, old: new.likeness(old) >= ALIKE)
    pairing.by(lambda x: x.sample, _fit_of_renamed)
    is_certain = bool(pairing.pairs)
    pairing.by(lambda x: [x.had.slug], lambda new, old: new.may_be(old) and not old.had.archived)
    pairing.by(lambda x: [x.had.path], lambda new, old: new.may_be(old) and not old.had.archived)
    # Two courses may each have an intro.md, so one shared name proves nothing.
    present = [lesson for lesson in site.lessons.values() if not lesson.archived]
    related = is_certain or len(pairing.pairs) > len(present) / 2

    state = files.rekeyed(_match_modules(files, site, base, pairing.pairs), pairing.pairs)
    for key, module in base.modules.items():
        state.modules.setdefault(key, replace(module, archived=True))
    for key, lesson in base.lessons.items():
        state.lessons.setdefault(key, replace(lesson, archived=True))
    dropped = {name: value for name, value in DEFAULTS.items() if name in base.settings}
    state.settings = base.settings | dropped | files.settings
    return state, related or not (files.lessons or site.lessons)


def _candidates(files: CourseState, site: CourseState, base: CourseState) -> Pairing[Candidate]:
    had = site.lessons | base.lessons
    keys = sorted(site.lessons, key=lambda key: (had[key].archived, key))
    old = {key: Candidate(had[key], site.lessons[key].source) for key in keys}
    return Pairing({key: Candidate(x, x.source) for key, x in files.lessons.items()}, old)


def _fit_of_renamed(new: Candidate, old: Candidate) -> float:
    return likeness if (likeness := new.likeness(old)) >= ALIKE and new.may_be(old) else 0


def _match_modules(
    files: CourseState, site: CourseState, base: CourseState, lessons: dict[int, int]
) -> dict[int, int]:
    modules, had = site.modules | base.modules, site.lessons | base.lessons
    pairing = Pairing(files.modules, modules)
    moves = Counter((files.lessons[new].module, had[old].module) for new, old in lessons.items())
    for (new, old), _ in moves.most_common():
        one, other = files.modules[new], modules[old]
        if (one.path, one.title) == (other.path, other.title):
            pairing.take(new, old)
    pairing.by(lambda module: [(module.path, module.title)])
    pairing.by(lambda module: [module.title])
    pairing.by(lambda module: [module.path])
    for (new, old), _ in moves.most_common():
        pairing.take(new, old)
    return pairing.pairs


def identify_single(folder: Folder, site: CourseState, singles: CourseState) -> CourseState:
    """One file's lesson under the site's id, or else at the end. A large bank is several.

    A lesson that the site has stays where it is, and the files that came with it move there.
    """
    pairing = _candidates(folder.state, site, singles)
    fit = _fit_of_lesson if is_markdown(folder.tree.single) else _fit_of_bank
    pairing.by(lambda x: [x.id], fit)
    pairing.by(lambda x: [x.had.slug, name_of(x.had.path)], fit)
    lessons = dict(folder.state.lessons)
    for new, old in pairing.pairs.items():
        _move_files(folder, lessons[new].path, site.lessons[old].path)
        had = singles.lessons.get(old) or site.lessons[old]
        lessons[new] = replace(lessons[new], path=had.path, slug=had.slug, module=had.module)
    if fit is _fit_of_bank:
        _warn_of_spare_parts(folder, [site.lessons[key] for key in pairing.old])
    files = replace(folder.state, lessons=lessons, modules={})
    # What is new joins the last module, if that is one for lessons that stand alone.
    last = next(reversed(site.modules.items()), None)
    if last and not (last[1].title or last[1].archived or last[1].unpublished):
        return files.rekeyed({-1: last[0]}, pairing.pairs)
    files.modules = folder.state.modules if pairing.new else {}
    return files.rekeyed({}, pairing.pairs)


def _fit_of_lesson(new: Candidate, old: Candidate) -> float:
    """Any lesson that is not archived fits better than any that is."""
    return (1 if old.had.archived else 3) + new.likeness(old) if new.may_be(old) else 0


def _fit_of_bank(new: Candidate, old: Candidate) -> float:
    if not ONLY_QUESTIONS.fullmatch(split_title(old.source)[1]):
        return 0  # A bank has no prose to put in the place of a lesson's.
    if new.had.slug == "quiz" and new.likeness(old) < ALIKE / 2:
        return 0  # Every lesson's folder has a quiz.json, so that name proves nothing.
    return _fit_of_lesson(new, old)


def _warn_of_spare_parts(folder: Folder, others: list[LessonState]) -> None:
    part = re.compile(rf"{re.escape(folder.state.lessons[-1].slug)}-part-\d+")
    for lesson in others:
        if part.fullmatch(lesson.slug) and not lesson.archived:
            message = f"This bank no longer fills {lesson.path}, which keeps its old questions."
            folder.warn(folder.tree.single, 0, f"{message} Archive that lesson.")


def _move_files(folder: Folder, old: str, new: str) -> None:
    def moved(files: dict[str, T]) -> dict[str, T]:
        places = {path: join(dirname(new), relpath(path, dirname(old) or ".")) for path in files}
        found = {new if path == old else normpath(places[path]): x for path, x in files.items()}
        return {path: x for path, x in found.items() if is_course_path(path)}

    folder.assets, folder.originals = moved(folder.assets), moved(folder.originals)
    folder.state.assets, folder.state.files = moved(folder.state.assets), moved(folder.state.files)
    folder.questions, folder.places = moved(folder.questions), moved(folder.places)
    folder.banks = banks_of([new], folder.questions)
