"""The three-way merge. Each value comes from the side that changed it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from authoring.publishing import read_source
from authoring.sync.texts import Side, merge_texts
from courses.models import Course
from formats.folders.names import unused
from formats.folders.state import DEFAULTS, CourseState, LessonState, ModuleState, digest_of

Preference = Side | Mapping[str, Side] | None  # for every clash, or for each by its key
T = TypeVar("T")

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


@dataclass(frozen=True)
class Clash:
    """`texts` are what each side would make of a lesson, where the clash is over its text.

    The `key` changes with the site's version, so a choice holds only for what was shown.
    """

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
        self.notes: list[str] = []
        self.history: dict[int, str] = {}  # the files' texts that no lesson takes as they are
        self.result = CourseState(self._settings(), assets=self._assets())
        lessons = {key: self._lesson(key) for key in site.lessons}
        lessons |= {key: lesson for key, lesson in files.lessons.items() if key < 0}
        self._arrange(self._modules(lessons), lessons)
        for name in "slug", "path":
            _make_unique(self.result.lessons, site, name)

    def _ask(self, message: str, seen: object, texts: tuple[str, str] | None = None) -> Side | None:
        key = digest_of(f"{message} {seen!r}")[:16]
        side = self.prefer.get(key) if isinstance(self.prefer, Mapping) else self.prefer
        if side is None or (side == "both" and not texts):
            self.clashes.append(Clash(key, message, texts))
            return None
        return side

    def _pick(self, subject: str, base: T, files: T, site: T) -> T:
        if site in (base, files):
            return files
        side = "site" if files == base else self._ask(f"{subject} {BOTH}.", site)
        if side == "site":
            self.kept.append(f"{subject} was changed on the site")
        return files if side == "files" else site

    def _settings(self) -> dict[str, Any]:
        files, site = self.files.settings, self.site.settings
        if not site:
            return files
        # Files that state `access` for the first time must not leave an open course open unasked.
        access = site["access"] if site["access"] == Course.Access.INVITED else None
        base = DEFAULTS | {"access": access, "title": files.get("title")} | self.base.settings
        return site | {
            name: self._pick(f"course: {name}", base[name], files[name], site[name])
            for name in files
        }

    def _assets(self) -> dict[str, str]:
        base, files, site = self.base.assets, self.files.assets, self.site.assets
        picked = {
            path: self._pick(f"{path}: the file", base.get(path), files.get(path), site.get(path))
            for path in sorted(base | files)
        }
        return {path: digest for path, digest in (site | picked).items() if digest}

    def _fields(self, place: str, base: Any, files: Any, site: Any) -> dict[str, Any]:
        fields = {
            name: self._pick(f"{place}: {what}", *(getattr(x, name) for x in (base, files, site)))
            for name, what in FIELDS.items()
            if hasattr(site, name)
        }
        return fields | {"path": site.path if files.path == base.path else files.path}

    def _lesson(self, key: int) -> LessonState:
        files, site = self.files.lessons.get(key), self.site.lessons[key]
        if files is None:
            return site
        # With no baseline there is no telling who moved a lesson, and moving loses nothing.
        base = self.base.lessons.get(key) or replace(site, digest="", source="", unpublished=False)
        place = f"{files.path} (“{site.slug}”)"
        edited_here = site.digest != base.digest or site.draft
        edited_there = files.digest not in (base.digest, site.digest)
        if files.archived and not (base.archived or site.archived) and edited_here:
            message = f"{place}: this lesson was edited on the site and removed from the files."
            if self._ask(message, site) != "files":
                return site
        lesson = replace(site, **self._fields(place, base, files, site))
        if lesson.archived and edited_there:
            message = f"{place}: this lesson was archived on the site and edited in the files."
            lesson = replace(lesson, archived=self._ask(message, site) != "files")

        if edited_there and edited_here and site.draft != files.source:
            lesson = self._text(place, base, files, lesson)
            if files.source not in (lesson.source, lesson.draft):
                self.history[key] = files.source
        elif edited_there:
            lesson = replace(lesson, source=files.source, digest=files.digest, draft="")
        elif files.digest != site.digest:
            self.kept.append(f"{place}: the text was changed on the site")
        # The files cannot publish a draft that only the site has.
        if site.unpublished and lesson.digest != files.digest:
            return replace(lesson, unpublished=True)
        return lesson

    def _text(
        self, place: str, base: LessonState, files: LessonState, lesson: LessonState
    ) -> LessonState:
        """Bring the files' edits into the site's text, and into the draft that waits behind it."""
        texts = [lesson.source, lesson.draft] if lesson.draft else [lesson.source]

        def merged(text: str, side: Side) -> str:
            return merge_texts(base.source, text, files.source, side).text

        side: Side = "site"
        clashing = [text for text in texts if merge_texts(base.source, text, files.source).clashed]
        if clashing:
            shown = merged(clashing[-1], "site"), merged(clashing[-1], "files")
            if not (chosen := self._ask(f"{place}: the text {BOTH}.", texts, shown)):
                return lesson
            side = chosen
        source, draft = merged(texts[0], side), merged(texts[-1], side)
        if clashing and side == "site":
            self.kept.append(f"{place}: the text was changed on the site")
            if lesson.source not in clashing:
                source = lesson.source
        elif not clashing:
            self.notes.append(f"{place}: the edits on the site and in the files were merged.")
        if _needs_review(source, [lesson.source, files.source], side):
            self.notes.append(f"{place}: the merged text waits as a draft. Check and publish it.")
            source = lesson.source
        draft = "" if draft == source else draft
        return replace(lesson, source=source, digest=digest_of(source), draft=draft)

    def _modules(self, lessons: dict[int, LessonState]) -> dict[int, ModuleState]:
        shown = {key: lesson for key, lesson in lessons.items() if not lesson.archived}
        occupied = {lesson.module for lesson in shown.values()}
        worked_on = {x.module for key, x in shown.items() if x != self.site.lessons.get(key)}
        needed = {lesson.module for lesson in lessons.values()}
        modules = {key: x for key, x in self.files.modules.items() if key < 0 or key in needed}
        for key, site in self.site.modules.items():
            module, place = site, f"module “{site.title}”"
            if files := self.files.modules.get(key):
                base = self.base.modules.get(key) or replace(files, path=site.path)
                if files.archived and key in occupied:
                    files = replace(files, archived=base.archived)
                module = ModuleState(**self._fields(place, base, files, site))
            if module.archived and key in worked_on:
                message = f"{place} was archived on the site, and the files change its lessons."
                module = replace(module, archived=self._ask(message, site) != "files")
            modules[key] = module
        return modules

    def _arrange(self, modules: dict[int, ModuleState], lessons: dict[int, LessonState]) -> None:
        states = self.base, self.files, self.site
        gone = {key for state in states for key, x in state.modules.items() if x.archived}
        order = self._order(
            "course: the order of modules", gone, *(list(x.modules) for x in states)
        )
        self.result.modules = {key: modules[key] for key in order if key in modules}
        gone = {key for state in states for key, x in state.lessons.items() if x.archived}
        members = [state.lessons_by_module() for state in states]
        for key, module in self.result.modules.items():
            sides = [
                [pk for pk in side.get(key, []) if pk in lessons and lessons[pk].module == key]
                for side in members
            ]
            for pk in self._order(
                f"{module.title or 'course'}: the order of lessons", gone, *sides
            ):
                self.result.lessons[pk] = lessons[pk]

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


def _needs_review(merged: str, sides: list[str], side: Side) -> bool:
    """Whether a merged text is faulty, or has a question with both sides' choices in it."""
    if merged in sides:
        return False
    written = {question for text in sides for question in QUESTION.findall(text)}
    if side == "both" and not written.issuperset(QUESTION.findall(merged)):
        return True
    return bool(read_source(merged, "").errors)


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
