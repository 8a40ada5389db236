"""A course as plain values, so that files, site and baseline can be compared with each other."""

from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

# The settings of a course whose files state none. Its title and access have no such value.
DEFAULTS = {"pass_mark": 70, "sequential": False, "topics": {}, "description": ""}


def digest_of(content: str | bytes) -> str:
    return sha256(content.encode() if isinstance(content, str) else content).hexdigest()


@dataclass(frozen=True)
class ModuleState:
    path: str
    title: str
    unpublished: bool = False
    archived: bool = False


@dataclass(frozen=True)
class LessonState:
    """A baseline keeps only the `digest` of the source."""

    path: str
    slug: str
    module: int
    digest: str
    unpublished: bool = False
    archived: bool = False
    attachments: list[str] = field(default_factory=list)
    alone: bool = field(default=False, compare=False)  # imported as a single file
    source: str = field(default="", compare=False, repr=False)
    draft: str = field(default="", compare=False, repr=False)  # newer than the published source


@dataclass
class CourseState:
    """Modules and lessons are in order, by id. One that has no row yet has an id below zero."""

    settings: dict[str, Any] = field(default_factory=dict)
    modules: dict[int, ModuleState] = field(default_factory=dict)
    lessons: dict[int, LessonState] = field(default_factory=dict)
    assets: dict[str, str] = field(default_factory=dict)  # each path's digest

    def lessons_by_module(self) -> dict[int, list[int]]:
        members: dict[int, list[int]] = {key: [] for key in self.modules}
        for key, lesson in self.lessons.items():
            members[lesson.module].append(key)
        return members

    def as_data(self) -> dict[str, Any]:
        """Lists keep their order in every database's JSON."""
        text = {"source": "", "draft": ""}
        return {
            "settings": self.settings,
            "modules": [[key, vars(module)] for key, module in self.modules.items()],
            "lessons": [[key, vars(lesson) | text] for key, lesson in self.lessons.items()],
            "assets": self.assets,
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "CourseState":
        modules = {key: ModuleState(**fields) for key, fields in data["modules"]}
        lessons = {key: LessonState(**fields) for key, fields in data["lessons"]}
        return cls(data["settings"], modules, lessons, data["assets"])
