"""The three-way merge. Each value comes from the side that changed it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple, TypeVar

from authoring.earlier_files import uses_of
from authoring.editing.differences import merge_texts
from authoring.publishing import read_source
from authoring.sync.baselines import Copy
from courses.models import Course
from formats.folders.config import DEFAULTS
from formats.folders.course import CourseState, LessonState, ModuleState, digest_of
from formats.folders.layout import folders_above
from formats.folders.names import unused
from formats.paths import PICTURE

Side = Literal["files", "site", "both"]
Preference = Side | Mapping[str, Side] | None  # for every clash, or for each by its key
T = TypeVar("T")
Part = TypeVar("Part", LessonState, ModuleState)

# What a message calls each field of a lesson or a module.
FIELDS = {
    "title": "the title",
    "slug": "the slug",
    "module": "the module",
    "unpublished": "publishing",
    "archived": "archiving",
    "attachments": "the list of attachments",
}
BOTH = "was changed both on the site and in the files"
QUESTION = re.compile(r"(?s)<quiz>.*?(?:</quiz>|\Z)")


class Clash(NamedTuple):
    key: str  # changes with the site's version, so a choice holds only for what was shown
    message: str
    texts: tuple[str, str] | None  # what the site and the files would make of a text


class Merge:
    """`result` is what the site should become, provided that there are no `clashes`."""

    def __init__(self, copy: Copy, prefer: Preference, access: str | None) -> None:
        self.base, self.files, self.site, self.prefer = copy.base, copy.files, copy.site, prefer
        self.clashes: list[Clash] = []
        self.kept: list[str] = []
        self.notes: list[str] = []
        self.history: dict[int, str] = {}  # the files' texts that no lesson takes as they are
        if access:
            # The option outranks both sides, and stands for the files where they are silent.
            stated = {"access": copy.folder.state.settings.get("access", access)}
            self.base.settings = self.base.settings | stated
            self.files.settings = self.files.settings | stated
        self.result = CourseState(self._settings(access), assets=self._assets())
        lessons = {key: self._lesson(key) for key in self.site.lessons}
        lessons |= {key: lesson for key, lesson in self.files.lessons.items() if key < 0}
        self._arrange(self._modules(lessons), lessons)
        self._make_unique("slug")
        self._make_unique("path")
        self._keep_used_assets({*copy.folder.originals, *copy.folder.skipped})

    def _ask(self, message: str, seen: object, texts: tuple[str, str] | None = None) -> Side | None:
        key = digest_of(f"{message} {seen!r}")[:16]
        side = self.prefer.get(key) if isinstance(self.prefer, Mapping) else self.prefer
        if side is None or (side == "both" and not texts):
            self.clashes.append(Clash(key, message, texts))
            return None
        return side

    def _pick(self, subject: str, base: T, files: T, site: T, detail: str = "") -> T:
        if site in (base, files):
            return files
        side = "site" if files == base else self._ask(f"{subject} {BOTH}{detail}.", site)
        if side == "site":
            self.kept.append(f"{subject} was changed on the site")
        return files if side == "files" else site

    def _settings(self, access: str | None) -> dict[str, Any]:
        files, site = self.files.settings, self.site.settings or self.files.settings
        # Files that state `access` for the first time must not leave an open course open unasked.
        closed = Course.Access.INVITED if site.get("access") == Course.Access.INVITED else None
        base = DEFAULTS | {"access": closed, "title": files.get("title")} | self.base.settings
        picked = {key: self._setting(key, base[key], files[key], site[key]) for key in files}
        return site | picked | ({"access": access} if access else {})

    def _setting(self, name: str, base: Any, files: Any, site: Any) -> Any:
        if name != "description" or base in (files, site):
            values = f": “{site}” on the site, “{files}” in the files"
            return self._pick(f"course: {name}", base, files, site, values)
        merged, side = merge_texts(base, site, files), None
        if merged.clashes:
            side = self._ask(f"course: {name} {BOTH}.", site, (merged.site, merged.files))
        if side == "site":
            self.kept.append(f"course: {name} was changed on the site")
        return getattr(merged, side or "site")

    def _assets(self) -> dict[str, str]:
        base, files, site = self.base.assets, self.files.assets, self.site.assets
        picked = {
            path: self._pick(f"{path}: the file", base.get(path), files.get(path), site.get(path))
            for path in sorted(base | files)
        }
        return {path: digest for path, digest in (site | picked).items() if digest}

    def _fields(self, place: str, base: Part, files: Part, site: Part) -> Part:
        fields = {
            name: self._pick(f"{place}: {what}", *(getattr(x, name) for x in (base, files, site)))
            for name, what in FIELDS.items()
            if hasattr(site, name)
        }
        return replace(site, **fields, path=site.path if files.path == base.path else files.path)

    def _lesson(self, key: int) -> LessonState:
        files, site = self.files.lessons.get(key), self.site.lessons[key]
        if files is None:
            return site
        # With no baseline there is no telling who moved a lesson, and moving loses nothing.
        base = self.base.lessons.get(key) or replace(site, source="", unpublished=False)
        place = f"{files.path} (“{site.slug}”)"
        edited_here = site.source != base.source or site.draft
        edited_there = files.source not in (base.source, site.source)
        if files.archived and not (base.archived or site.archived) and edited_here:
            message = f"{place}: this lesson was edited on the site and removed from the files."
            if self._ask(message, site) != "files":
                return site
        lesson = self._fields(place, base, files, site)
        if lesson.archived and edited_there:
            message = f"{place}: this lesson was archived on the site and edited in the files."
            lesson = replace(lesson, archived=self._ask(message, site) != "files")

        if edited_there and edited_here and site.draft != files.source:
            lesson = self._text(place, base.source, files.source, lesson)
            if files.source not in (lesson.source, lesson.draft):
                self.history[key] = files.source
        elif edited_there:
            lesson = replace(lesson, source=files.source, draft="")
        elif files.source != site.source:
            self.kept.append(f"{place}: the text was changed on the site")
        # The files cannot publish a draft that only the site has.
        if site.unpublished and lesson.source != files.source:
            return replace(lesson, unpublished=True)
        return lesson

    def _text(self, place: str, base: str, files: str, lesson: LessonState) -> LessonState:
        """Bring the files' edits into the site's text, and into the draft that waits behind it."""
        shown = merge_texts(base, lesson.source, files)
        newest = merge_texts(base, lesson.draft, files) if lesson.draft else shown
        clash = newest if newest.clashes else shown
        side: Side | None = "files"
        if clash.clashes:
            seen = lesson.source, lesson.draft
            side = self._ask(f"{place}: the text {BOTH}.", seen, (clash.site, clash.files))
        else:
            self.notes.append(f"{place}: the edits on the site and in the files were merged.")
        if side is None:
            return lesson
        source, draft = getattr(shown, side), getattr(newest, side)
        if side == "site":
            self.kept.append(f"{place}: the text was changed on the site")
            # What lost to a draft must not be published behind its back.
            source = source if shown.clashes else lesson.source
        if _needs_review(source, [lesson.source, files], side):
            self.notes.append(f"{place}: the merged text waits as a draft. Check and publish it.")
            source = lesson.source
        return replace(lesson, source=source, draft="" if draft == source else draft)

    def _modules(self, lessons: dict[int, LessonState]) -> dict[int, ModuleState]:
        shown = {key: lesson for key, lesson in lessons.items() if not lesson.archived}
        occupied = {lesson.module for lesson in shown.values()}
        worked_on = {x.module for key, x in shown.items() if x != self.site.lessons.get(key)}
        modules = dict(self.files.modules)
        for key, site in self.site.modules.items():
            module, place = site, f"module “{site.title}”"
            if files := self.files.modules.get(key):
                base = self.base.modules.get(key) or replace(files, path=site.path)
                if files.archived and key in occupied:
                    files = replace(files, archived=base.archived)
                module = self._fields(place, base, files, site)
            if module.archived and key in worked_on:
                message = f"{place} was archived on the site, and the files change its lessons."
                module = replace(module, archived=self._ask(message, site) != "files")
            modules[key] = module
        return modules

    def _arrange(self, modules: dict[int, ModuleState], lessons: dict[int, LessonState]) -> None:
        states = self.base, self.files, self.site
        gone = {key for state in states for key, x in state.modules.items() if x.archived}
        sides = [list(state.modules) for state in states]
        for key in self._order("course: the order of modules", gone, *sides):
            self.result.modules[key] = modules[key]
        gone = {key for state in states for key, x in state.lessons.items() if x.archived}
        members = [state.lessons_by_module() for state in states]
        home = {pk: lesson.module for pk, lesson in lessons.items()}
        for key, module in self.result.modules.items():
            sides = [[pk for pk in side.get(key, []) if home.get(pk) == key] for side in members]
            order = self._order(f"{module.title or 'course'}: the order of lessons", gone, *sides)
            self.result.lessons |= {pk: lessons[pk] for pk in order}

    def _order(
        self, subject: str, gone: set[int], base: list[int], files: list[int], site: list[int]
    ) -> list[int]:
        """One side's order, with what only the other side has put after its predecessor."""
        common = (set(base) & set(files) & set(site)) - gone
        before, written, live = ([k for k in side if k in common] for side in (base, files, site))
        order = self._pick(subject, before, written, live)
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

    def _make_unique(self, name: str) -> None:
        """Number a slug or a path that two lessons want. Whichever live lesson has it keeps it."""
        lessons = self.result.lessons
        wanted = {key: getattr(lesson, name) for key, lesson in lessons.items()}
        held = {key for key, x in self.site.lessons.items() if getattr(x, name) == wanted[key]}
        in_use, given = set(wanted.values()), set()
        for key in sorted(lessons, key=lambda key: (lessons[key].archived, key not in held)):
            if wanted[key] in given:
                wanted[key] = unused(wanted[key], in_use)
                in_use.add(wanted[key])
                lessons[key] = replace(lessons[key], **{name: wanted[key]})
            given.add(wanted[key])

    def _keep_used_assets(self, withheld: set[str]) -> None:
        """A picture stays while it is shown. Another file stays only for a text of the site's."""
        site, result = self.site, self.result
        gone = site.assets.keys() - result.assets.keys() - withheld
        gone = {x for x in gone if withheld.isdisjoint(f"{name}/" for name in folders_above(x))}
        cover = result.settings.get("cover")
        users = dict.fromkeys(gone & {cover}, "the course's cover")
        for key, path in uses_of(gone, result):
            lesson, in_files = result.lessons[key], self.files.lessons.get(key)
            if PICTURE.search(path) or not in_files or in_files.source != lesson.source:
                users[path] = lesson.path
        for path, user in users.items():
            result.assets[path] = site.assets[path]
            self.kept.append(f"{path}: the file is gone, but {user} still uses it")
        if cover and cover not in result.assets:
            result.settings["cover"] = ""


def _needs_review(merged: str, sides: list[str], side: Side) -> bool:
    """Whether a merged text is faulty, or has a question with both sides' choices in it."""
    if merged in sides:
        return False
    written = {question for text in sides for question in QUESTION.findall(text)}
    if side == "both" and not written.issuperset(QUESTION.findall(merged)):
        return True
    return bool(read_source(merged, "").errors)
