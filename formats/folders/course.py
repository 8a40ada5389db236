"""A course as plain values, so that files, site and baseline can be compared with each other."""

from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

from formats.folders.config import Config
from formats.folders.findings import Finding
from formats.folders.tree import Tree
from formats.tools.text import Place


def digest_of(content: str | bytes) -> str:
    return sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def differing(old: dict[str, Any], new: dict[str, Any]) -> set[str]:
    return {name for name in old | new if old.get(name) != new.get(name)}


@dataclass(frozen=True)
class ModuleState:
    path: str
    title: str
    unpublished: bool = False
    archived: bool = False


@dataclass(frozen=True)
class LessonState:
    path: str
    slug: str
    module: int
    source: str
    unpublished: bool = False
    archived: bool = False
    attachments: list[str] = field(default_factory=list)
    draft: str = ""  # newer than the published source


@dataclass
class CourseState:
    """Modules and lessons are in order, by id. One that has no row yet has an id below zero."""

    settings: dict[str, Any] = field(default_factory=dict)
    modules: dict[int, ModuleState] = field(default_factory=dict)
    lessons: dict[int, LessonState] = field(default_factory=dict)
    assets: dict[str, str] = field(default_factory=dict)  # each path's digest
    files: dict[str, str] = field(default_factory=dict)  # the same for all that it was read from

    def lessons_by_module(self) -> dict[int, list[int]]:
        members: dict[int, list[int]] = {key: [] for key in self.modules}
        for key, lesson in self.lessons.items():
            members.setdefault(lesson.module, []).append(key)
        return members

    def live(self) -> set[int]:
        """The lessons that learners see."""
        shown = {key for key, x in self.modules.items() if not (x.unpublished or x.archived)}
        lessons = {key: x for key, x in self.lessons.items() if x.module in shown}
        return {key for key, x in lessons.items() if not (x.unpublished or x.archived)}

    def rekeyed(self, modules: dict[int, int], lessons: dict[int, int]) -> "CourseState":
        """The same course under other ids. An id that is not given stays."""
        state = replace(self, modules={}, lessons={})
        for key, module in self.modules.items():
            state.modules[modules.get(key, key)] = module
        for key, x in self.lessons.items():
            state.lessons[lessons.get(key, key)] = replace(
                x, module=modules.get(x.module, x.module)
            )
        return state

    def as_data(self) -> dict[str, Any]:
        """With a digest in place of each text. Lists keep their order in every database's JSON."""
        modules = [[key, vars(module)] for key, module in self.modules.items()]
        lessons = [
            [key, vars(lesson) | {"source": "", "draft": "", "digest": digest_of(lesson.source)}]
            for key, lesson in self.lessons.items()
        ]
        outline = {"modules": modules, "lessons": lessons}
        return outline | {"settings": self.settings, "assets": self.assets}


@dataclass
class Folder:
    """What was read from a tree. `originals` are the files that a course is made from."""

    tree: Tree
    banks_read: dict[str, str]  # each bank that was read before as Markdown, by its digest
    skipped: dict[str, str]  # each path, with the reason
    findings: list[Finding]
    config: Config = field(default_factory=Config)
    state: CourseState = field(default_factory=CourseState)
    assets: dict[str, bytes] = field(default_factory=dict)
    originals: dict[str, bytes] = field(default_factory=dict)
    banks: dict[str, str] = field(default_factory=dict)  # by lesson
    questions: dict[str, str] = field(default_factory=dict)  # each bank as Markdown
    places: dict[str, list[Place]] = field(default_factory=dict)  # of each converted page's lines
    linked: set[str] = field(default_factory=set)  # what a tool publishes, wherever it lies
    guesses: list[str] = field(default_factory=list)  # about keys, for someone to confirm
    description_path: str = "README.md"

    def place_of(self, path: str, line: int) -> Place:
        """Where the author wrote what is on this line of a lesson."""
        places = self.places.get(path, [])
        return places[line - 1] if 0 < line <= len(places) else Place(path, line)

    def warn(self, path: str, line: int, message: str) -> None:
        self.findings.append(Finding(path, line, message, error=False))
