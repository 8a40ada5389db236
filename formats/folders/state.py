"""A course as plain values, so that files, site and baseline can be compared with each other."""

from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

# The settings of a course whose files state none. Its title and access have no such value.
DEFAULTS = {
    "pass_mark": 70,
    "sequential": False,
    "topics": {},
    "language": "",
    "cover": "",
    "description": "",
}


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
    source: str = field(default="", compare=False, repr=False)
    draft: str = field(default="", repr=False)  # newer than the published source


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

    def is_live(self, key: int) -> bool:
        """Whether learners see a lesson."""
        lesson = self.lessons[key]
        module = self.modules[lesson.module]
        return not (lesson.unpublished or lesson.archived or module.unpublished or module.archived)

    def rekeyed(self, modules: dict[int, int], lessons: dict[int, int]) -> "CourseState":
        """The same course under other ids. An id that is not given stays."""
        return replace(
            self,
            modules={modules.get(key, key): module for key, module in self.modules.items()},
            lessons={
                lessons.get(key, key): replace(x, module=modules.get(x.module, x.module))
                for key, x in self.lessons.items()
            },
        )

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
    def from_data(cls, data: dict[str, Any], files: dict[str, str]) -> "CourseState":
        modules = {key: ModuleState(**fields) for key, fields in data["modules"]}
        lessons = {key: LessonState(**fields) for key, fields in data["lessons"]}
        return cls(data["settings"], modules, lessons, data["assets"], files)
