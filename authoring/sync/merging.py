"""The three-way merge. Each value comes from the side that changed it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

from authoring.files.names import unused
from authoring.files.state import DEFAULTS, CourseState, LessonState, ModuleState
from courses.models import Course

Side = Literal["files", "site"]
Preference = Side | Mapping[str, Side] | None
T = TypeVar("T")

UNKNOWN: Any = object()
# What a message calls each field of a lesson or a module.
FIELDS = {
    "title": "the title",
    "slug": "the slug",
    "module": "the module",
    "unpublished": "publishing",
    "archived": "archiving",
    "attachments": "the list of attachments",
}


@dataclass(frozen=True)
class Clash:
    """`texts` are the site's and the files', where the clash is over a lesson's text."""

    key: str
    message: str
    texts: tuple[str, str] | None = None

    def __str__(self) -> str:
        return self.message


class Merge:
    """`result` is what the site should become, provided that there are no `clashes`."""

    def __init__(
        self, base: CourseState, files: CourseState, site: CourseState, prefer: Preference
    ) -> None:
        self.base, self.files, self.site, self.prefer = base, files, site, prefer
        self.clashes: list[Clash] = []
        self.kept: list[str] = []
        self.result = CourseState(self._settings(), assets=self._assets())
        # Something that the files have and the site no longer does was removed on the site.
        lessons = {key: self._lesson(key) for key in site.lessons}
        lessons |= {key: lesson for key, lesson in files.lessons.items() if key < 0}
        modules = self._modules(lessons)
        order = self._order("modules", "course", *(list(x.modules) for x in (base, files, site)))
        self.result.modules = {key: modules[key] for key in order if key in modules}
        members = [state.lessons_by_module() for state in (base, files, site)]
        for key, module in self.result.modules.items():
            sides = [
                [pk for pk in side.get(key, []) if pk in lessons and lessons[pk].module == key]
                for side in members
            ]
            for pk in self._order("lessons", module.title or "course", *sides):
                self.result.lessons[pk] = lessons[pk]
        for name in "slug", "path":
            _make_unique(self.result.lessons, site, name)

    def _side(self, clash: Clash) -> Side | None:
        side = self.prefer.get(clash.key) if isinstance(self.prefer, Mapping) else self.prefer
        if side is None:
            self.clashes.append(clash)
        return side

    def _pick(
        self,
        place: str,
        what: str,
        base: T,
        files: T,
        site: T,
        texts: tuple[str, str] | None = None,
    ) -> T:
        if files == site or site == base:
            return files
        message = f"{place}: {what} was changed both on the site and in the files."
        side = "site" if files == base else self._side(Clash(f"{place}: {what}", message, texts))
        if side == "site":
            self.kept.append(f"{place}: {what} was changed on the site")
        return files if side == "files" else site

    def _settings(self) -> dict[str, Any]:
        if not self.site.settings:
            return self.files.settings
        # Files that state `access` for the first time must not leave an open course open unasked.
        closed = self.site.settings["access"] == Course.Access.INVITED
        base = (
            DEFAULTS | {"access": Course.Access.INVITED if closed else UNKNOWN} | self.base.settings
        )
        base.setdefault("title", self.files.settings.get("title"))
        return self.site.settings | {
            name: self._pick("course", name, base[name], value, self.site.settings[name])
            for name, value in self.files.settings.items()
        }

    def _assets(self) -> dict[str, str]:
        base, files, site = self.base.assets, self.files.assets, self.site.assets
        picked = {
            path: self._pick(path, "the file", base.get(path), files.get(path), site.get(path))
            for path in sorted(base | files)
        }
        return {path: digest for path, digest in (site | picked).items() if digest}

    def _fields(self, place: str, base: object, files: object, site: object) -> dict[str, Any]:
        return {
            name: self._pick(place, what, *(getattr(x, name, UNKNOWN) for x in (base, files, site)))
            for name, what in FIELDS.items()
            if hasattr(site, name)
        }

    def _lesson(self, key: int) -> LessonState:
        base, files = self.base.lessons.get(key), self.files.lessons.get(key)
        site = self.site.lessons[key]
        if files is None:
            return site
        # With no baseline there is no telling who moved a lesson, and moving loses nothing.
        base = base or replace(site, digest="", archived=files.archived, unpublished=False)
        place = f"{files.path} (“{site.slug}”)"
        edited = site.digest != base.digest or site.draft
        if files.archived and not base.archived and not site.archived and edited:
            message = f"{place}: this lesson was edited on the site and removed from the files."
            if self._side(Clash(f"{place}: the text", message)) != "files":
                return site
        merged = replace(site, **self._fields(place, base, files, site))
        # A draft is an edit too, unless the files bring that very text.
        current = site.digest
        if site.draft and files.digest not in (base.digest, site.digest):
            current = files.digest if site.draft == files.source else UNKNOWN
        texts = site.draft or site.source, files.source
        if self._pick(place, "the text", base.digest, files.digest, current, texts) != files.digest:
            # Whether the files' text is a draft says nothing about the site's.
            merged = replace(merged, unpublished=site.unpublished)
        elif files.digest != site.digest:
            merged = replace(merged, digest=files.digest, source=files.source)
        return replace(merged, path=files.path if files.path != base.path else site.path)

    def _modules(self, lessons: dict[int, LessonState]) -> dict[int, ModuleState]:
        needed = {lesson.module for lesson in lessons.values()}
        occupied = {lesson.module for lesson in lessons.values() if not lesson.archived}
        modules = {key: x for key, x in self.files.modules.items() if key < 0 or key in needed}
        for key, site in self.site.modules.items():
            modules[key] = site
            if files := self.files.modules.get(key):
                base = self.base.modules.get(key) or replace(files, path=site.path)
                if files.archived and key in occupied:
                    files = replace(files, archived=base.archived)
                fields = self._fields(f"module “{site.title}”", base, files, site)
                path = files.path if files.path != base.path else site.path
                modules[key] = ModuleState(path, **fields)
        return modules

    def _order(
        self, what: str, place: str, base: list[int], files: list[int], site: list[int]
    ) -> list[int]:
        """One side's order, with what only the other side has put after its predecessor."""
        sides = self.base, self.files, self.site
        gone = {key for side in sides for key, x in getattr(side, what).items() if x.archived}
        common = (set(base) & set(files) & set(site)) - gone
        before, written, live = ([k for k in side if k in common] for side in (base, files, site))
        order = self._pick(place, f"the order of {what}", before, written, live)
        leading, other = (site, files) if order == live else (files, site)
        known = set(leading)
        following: dict[int | None, list[int]] = {key: [] for key in [None, *leading]}
        anchor = None if known & set(other) or not leading else leading[-1]
        for key in other:
            if key in known:
                anchor = anchor if key in gone else key
            else:
                following[anchor].append(key)
        return [key for first, rest in following.items() for key in [first, *rest] if key]


def _make_unique(lessons: dict[int, LessonState], site: CourseState, name: str) -> None:
    """Number a slug or a path that two lessons want. Whichever live lesson has it keeps it."""
    wanted = {key: getattr(lesson, name) for key, lesson in lessons.items()}
    held = {key for key, lesson in site.lessons.items() if getattr(lesson, name) == wanted[key]}
    in_use, given = set(wanted.values()), set()
    for key in sorted(lessons, key=lambda key: (lessons[key].archived, key not in held)):
        if wanted[key] in given:
            wanted[key] = unused(wanted[key], in_use)
            in_use.add(wanted[key])
            lessons[key] = replace(lessons[key], **{name: wanted[key]})
        given.add(wanted[key])
