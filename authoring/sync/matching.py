"""Telling which of the site's lessons and modules the files mean."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import nsmallest
from itertools import chain, pairwise
from operator import attrgetter
from zlib import crc32

from formats.folders.state import DEFAULTS, CourseState, LessonState
from markup.front import read_front_matter

SAMPLE = 200  # pairs of words that stand for a lesson's text
ALIKE = 0.6  # the share of them that a renamed lesson keeps
COMMON = 20  # words that more lessons have tell none of them apart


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
    state = files.rekeyed(_match_modules(files, site, base, lessons), lessons)
    for key, module in base.modules.items():
        state.modules.setdefault(key, replace(module, archived=True))
    for key, lesson in base.lessons.items():
        state.lessons.setdefault(key, replace(lesson, archived=True))
    dropped = {name: value for name, value in DEFAULTS.items() if name in base.settings}
    state.settings = base.settings | dropped | files.settings
    return state, related


def candidates_of(*states: CourseState, base: CourseState) -> dict[int, Candidate]:
    lessons = base.lessons | {key: x for state in states for key, x in state.lessons.items()}
    return {key: Candidate(base.lessons.get(key, x), x.source) for key, x in lessons.items()}


def _match_lessons(
    files: CourseState, site: CourseState, base: CourseState
) -> tuple[dict[int, int], bool]:
    lessons = candidates_of(files, site, base=base)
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
    for _, new, twin in sorted(_alike(lessons, pairing)):
        pairing.take(new, twin)
    certain = bool(pairing.pairs)
    for name in ("slug", "path"):
        pair(name, test=lambda new, old: new.may_be(old) and not old.known.archived)
    # Two courses may each have an intro.md, so one shared name proves nothing.
    present = sum(not lesson.archived for lesson in site.lessons.values())
    return pairing.pairs, certain or 2 * len(pairing.pairs) > present or not lessons


def _alike(lessons: dict[int, Candidate], pairing: Pairing) -> Iterator[tuple[float, int, int]]:
    """Free pairs with their difference. Only lessons that share uncommon words are compared."""
    holders = defaultdict(list)
    for old in pairing.old if pairing.new else []:
        for words in lessons[old].sample:
            holders[words].append(old)
    for new in pairing.new if holders else []:
        shared = (holders[words] for words in lessons[new].sample if len(holders[words]) <= COMMON)
        for old, _ in Counter(chain.from_iterable(shared)).most_common(COMMON):
            likeness = lessons[new].likeness(lessons[old])
            if likeness >= ALIKE and lessons[new].may_be(lessons[old]):
                yield 1 - likeness, new, old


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
