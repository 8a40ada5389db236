"""Telling which of the site's lessons and modules the files mean."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import nsmallest
from itertools import pairwise
from operator import attrgetter
from posixpath import dirname, join, normpath, relpath
from typing import TypeVar
from zlib import crc32

from authoring.files.layout import banks_of, split_title
from authoring.files.names import is_markdown, name_of
from authoring.files.reading import Folder
from authoring.files.state import DEFAULTS, CourseState, LessonState
from authoring.sync.site import rekeyed
from courses.assets import is_course_path
from markup.front import read_front_matter

ALIKE = 0.6
SAMPLE = 200

T = TypeVar("T")


@dataclass
class Candidate:
    """A lesson under the names that the files last gave it."""

    known: LessonState
    source: str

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


class Pairing:
    """Pairs each new item with at most one old one, by the first rule that fits."""

    def __init__(self, new: Iterable[int], old: Iterable[int]) -> None:
        self.new, self.old = dict.fromkeys(new), dict.fromkeys(old)
        self.pairs: dict[int, int] = {}

    def take(self, new: int, old: int) -> None:
        if new in self.new and old in self.old:
            del self.new[new], self.old[old]
            self.pairs[new] = old

    def sharing(self, trait: Callable[[int], Hashable]) -> Iterator[tuple[int, int]]:
        """The free pairs that have the same trait, which is not empty."""
        holders = defaultdict(list)
        for old in self.old:
            holders[trait(old)].append(old)
        for new in list(self.new):
            for old in holders[value] if (value := trait(new)) else []:
                if new in self.new and old in self.old:
                    yield new, old


def identify(files: CourseState, site: CourseState, base: CourseState) -> tuple[CourseState, bool]:
    """The files under the site's ids, and whether they are recognisably the same course.

    Whatever was in the folder last time, and is not now, comes back as archived.
    """
    lessons, related = _match_lessons(files, site, base)
    state = rekeyed(files, _match_modules(files, site, base, lessons), lessons)
    for key, module in base.modules.items():
        state.modules.setdefault(key, replace(module, archived=True))
    for key, lesson in base.lessons.items():
        state.lessons.setdefault(key, replace(lesson, archived=lesson.archived or not lesson.alone))
    dropped = {name: value for name, value in DEFAULTS.items() if name in base.settings}
    state.settings = base.settings | dropped | files.settings
    return state, related


def _candidates(*states: CourseState, base: CourseState) -> dict[int, Candidate]:
    lessons = base.lessons | {key: x for state in states for key, x in state.lessons.items()}
    return {key: Candidate(base.lessons.get(key, x), x.source) for key, x in lessons.items()}


def _match_lessons(
    files: CourseState, site: CourseState, base: CourseState
) -> tuple[dict[int, int], bool]:
    lessons = _candidates(files, site, base=base)
    old = sorted(
        lessons.keys() - files.lessons.keys(), key=lambda k: (lessons[k].known.archived, k)
    )
    pairing = Pairing(files.lessons, old)

    def pair(*names: str, test: Callable[[Candidate, Candidate], bool] | None = None) -> None:
        for new, old in pairing.sharing(lambda k: tuple(vars(lessons[k].known)[n] for n in names)):
            if test is None or test(lessons[new], lessons[old]):
                pairing.take(new, old)

    pair("path", "digest")
    for new, twin in pairing.sharing(lambda key: lessons[key].id):
        pairing.take(new, twin)
    pair("slug", "digest")
    pair("digest")
    for name in ("path", "slug"):
        pair(name, test=lambda new, old: new.likeness(old) >= ALIKE)
    scores = [
        (-likeness, new, old)
        for new in pairing.new
        for old in pairing.old
        if (likeness := lessons[new].likeness(lessons[old])) >= ALIKE
        and lessons[new].may_be(lessons[old])
    ]
    for _, new, twin in sorted(scores):
        pairing.take(new, twin)
    certain = bool(pairing.pairs)
    for name in ("slug", "path"):
        pair(name, test=lambda new, old: new.may_be(old) and not old.known.archived)
    # Two courses may each have an intro.md, so one shared name proves nothing.
    present = sum(not lesson.archived for lesson in site.lessons.values())
    return pairing.pairs, certain or 2 * len(pairing.pairs) > present or not lessons


def _match_modules(
    files: CourseState, site: CourseState, base: CourseState, lessons: dict[int, int]
) -> dict[int, int]:
    modules = site.modules | base.modules | files.modules
    known = site.lessons | base.lessons
    pairing = Pairing(files.modules, site.modules | base.modules)
    moves = Counter((files.lessons[new].module, known[old].module) for new, old in lessons.items())
    shared = [pair for pair, _ in moves.most_common()]
    for new, old in shared:
        if (modules[new].path, modules[new].title) == (modules[old].path, modules[old].title):
            pairing.take(new, old)
    for trait in attrgetter("path", "title"), attrgetter("title"), attrgetter("path"):
        for new, old in pairing.sharing(lambda key: trait(modules[key])):  # noqa: B023
            pairing.take(new, old)
    for new, old in shared:
        pairing.take(new, old)
    return pairing.pairs


def identify_single(
    folder: Folder, site: CourseState, base: CourseState
) -> tuple[CourseState, bool]:
    """The baseline with one lesson put in, and whether the site has that lesson already.

    A lesson that the site has stays where it is, and the folder's files move there with it.
    """
    [(key, lesson)] = folder.state.lessons.items()
    candidates = _candidates(folder.state, site, base=base)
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
    if from_bank and split_title(old.source.partition("<quiz>")[0])[1]:
        return False  # A bank has no prose to put in the place of a lesson's.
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
    folder.banks = banks_of([new], folder.questions)
