"""A course as files which, imported here or on an empty site, give that same course."""

import json
from dataclasses import dataclass, field, replace
from io import BytesIO
from posixpath import basename
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.db import transaction

from authoring.files.config import CONFIG_NAMES
from authoring.files.findings import read_text
from authoring.files.folder import Folder
from authoring.files.layout import banks_of, split_title
from authoring.files.names import home_of, is_index
from authoring.files.output import write_config
from authoring.files.reading import read_folder, with_questions
from authoring.files.state import DEFAULTS, CourseState, digest_of
from authoring.files.tree import tree_of
from authoring.models import Original
from authoring.sync.site import find_baseline, read_known, read_site
from courses.locks import lock_course
from courses.models import Course

NAVIGATION_NAMES = ("summary.md", "book.toml", "mkdocs.yml", "mkdocs.yaml")


@dataclass
class Export:
    """`notes` say what the files leave out. `known` has each path with a digest it once had."""

    files: dict[str, bytes]
    notes: list[str] = field(default_factory=list)
    known: set[tuple[str, str]] = field(default_factory=set)

    def zip(self) -> bytes:
        buffer = BytesIO()
        with ZipFile(buffer, "w") as archive:
            for path, data in sorted(self.files.items()):
                entry = ZipInfo(path)
                entry.external_attr = 0o100644 << 16
                archive.writestr(entry, data, ZIP_DEFLATED)
        return buffer.getvalue()


def export_course(course: Course) -> Export:
    """Files that nobody touched on the site come back byte for byte. Archived ones stay behind."""
    with transaction.atomic():
        lock_course(course)
        course.refresh_from_db()
        site = read_site(course)
        originals = {row.path: row for row in course.originals.all()}
        files = {path: bytes(data) for path, data in course.assets.values_list("path", "data")}
    shown = _without_archived(site)
    files |= _structure_files(originals, site, shown) | _lesson_files(originals, shown)
    name = next((path for path in originals if path.lower() in CONFIG_NAMES), CONFIG_NAMES[0])
    original = bytes(originals[name].data) if name in originals else b""
    known = read_known(course)

    def read_back(config: bytes) -> Folder:
        files[name] = config
        return read_folder(tree_of(course.slug, files), known)

    # Say as little in course.yml as it takes.
    folder = read_back(original)
    if _drop_strays(files, folder, shown):
        folder = read_back(original)
    if not original or folder.skipped or not _same(folder.state, shown):
        folder = read_back(write_config(original, shown, list(files)))
    if outline := not _same(folder.state, shown):
        folder = read_back(write_config(original, shown, list(files), outline=True))

    state = _baseline_state(site, shown, folder)
    mark = digest_of(json.dumps(state, sort_keys=True))[:12]
    base = CourseState.from_data(find_baseline(course, folder.config.exported).state)
    if not _same(_without_archived(base), shown) or base.assets != folder.state.assets:
        outline = outline or folder.config.outline is not None
        files[name] = write_config(original, shown, list(files), outline=outline, exported=mark)
    earlier = course.baselines.values_list("files", flat=True)
    export = Export(files, _notes(site, shown), {pair for row in earlier for pair in row.items()})
    digests = {path: digest_of(data) for path, data in files.items()}
    course.baselines.update_or_create(name=mark, defaults={"state": state, "files": digests})
    return export


def _without_archived(state: CourseState) -> CourseState:
    lessons = {
        key: lesson
        for key, lesson in state.lessons.items()
        if not lesson.archived and not state.modules[lesson.module].archived
    }
    used = {lesson.module for lesson in lessons.values()}
    modules = {
        key: module
        for key, module in state.modules.items()
        if not module.archived and (module.title or key in used)
    }
    return replace(state, modules=modules, lessons=lessons)


def _same(one: CourseState, other: CourseState) -> bool:
    """Whether two courses read alike, whatever their ids."""

    def content(state: CourseState) -> object:
        members = state.lessons_by_module()
        return DEFAULTS | {"access": Course.Access.INVITED} | state.settings, [
            (module, [replace(state.lessons[pk], module=0) for pk in members[key]])
            for key, module in state.modules.items()
        ]

    return content(one) == content(other)


def _lesson_files(originals: dict[str, Original], shown: CourseState) -> dict[str, bytes]:
    """A bank stays a file of its own for as long as its questions close the lesson, unchanged."""
    paths = [lesson.path for lesson in shown.lessons.values()]
    banks = banks_of(paths, [path for path, row in originals.items() if row.questions])
    files = {}
    for lesson in shown.lessons.values():
        text, questions = lesson.source, ""
        if bank := originals.get(banks.get(lesson.path, "")):
            prose = text.removesuffix(bank.questions).rstrip() + "\n"
            if with_questions(prose, bank.questions) == text:
                text, questions, files[bank.path] = prose, bank.questions, bytes(bank.data)
        files[lesson.path] = text.encode()
        row = originals.get(lesson.path)
        if row and with_questions(_text(row), questions) == lesson.source:
            files[lesson.path] = bytes(row.data)
    return files


def _structure_files(
    originals: dict[str, Original], site: CourseState, shown: CourseState
) -> dict[str, bytes]:
    """The description, and whichever imported files give the order or name a module."""
    folders = [f"{module.path}/" for module in shown.modules.values()]
    description = shown.settings["description"]
    files = {}
    readme = "README.md"
    for path in originals.keys() - {lesson.path for lesson in site.lessons.values()}:
        row = originals[path]
        if path.lower() == "readme.md":
            readme, kept = path, _text(row) == description
        elif is_index(path):
            in_use = any(folder.startswith(f"{home_of(path)}/") for folder in folders)
            kept = in_use and not split_title(_text(row))[1]
        else:
            kept = basename(path).lower() in NAVIGATION_NAMES
        if kept:
            files[path] = bytes(row.data)
    return ({readme: description.encode()} if description else {}) | files


def _text(row: Original) -> str:
    return read_text(row.path, bytes(row.data))


def _drop_strays(files: dict[str, bytes], folder: Folder, shown: CourseState) -> bool:
    """Without its archived lesson beside it, a handout would come back as a lesson."""
    wanted = {path for x in shown.lessons.values() for path in [x.path, *x.attachments]}
    strays = {lesson.path for lesson in folder.state.lessons.values()} - wanted
    for path in strays & shown.assets.keys():
        del files[path]
    return bool(strays)


def _baseline_state(site: CourseState, shown: CourseState, folder: Folder) -> dict[str, Any]:
    """What an import of these files would record."""
    modules = {key: replace(module, archived=True) for key, module in site.modules.items()}
    lessons = {key: replace(lesson, archived=True) for key, lesson in site.lessons.items()}
    state = CourseState(
        folder.state.settings, modules | shown.modules, lessons | shown.lessons, folder.state.assets
    )
    return state.as_data()


def _notes(site: CourseState, shown: CourseState) -> list[str]:
    notes = [
        f"{lesson.path} is as learners see it. Its newer draft stays on the site."
        for lesson in shown.lessons.values()
        if lesson.draft
    ]
    archived = [lesson for key, lesson in site.lessons.items() if key not in shown.lessons]
    return notes + [f"{lesson.path} is archived, and stays on the site." for lesson in archived]
