"""A course as files which, imported here or on an empty site, give that same course."""

from dataclasses import dataclass, replace
from io import BytesIO
from secrets import token_hex
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from authoring.earlier_files import uses_of
from authoring.models import Original, RemovedAsset
from authoring.sync.site import read_banks, read_site
from courses.models import Course
from formats.folders.config import CONFIG_NAMES, DEFAULTS, MARK_FILE
from formats.folders.course import CourseState, Folder, digest_of
from formats.folders.findings import read_text
from formats.folders.layout import banks_of, split_title
from formats.folders.names import home_of, is_index
from formats.folders.output import write_config
from formats.folders.reading import read_folder, with_questions
from formats.folders.tree import tree_of

MARK_COMMENT = "# Tells an import which state of the site these files started from. Keep it."
NAVIGATION_FILES = ("summary.md", ".toml", ".yml", ".yaml")


@dataclass
class Export:
    """`notes` say what the files leave out. `known` has each path with a digest it once had."""

    files: dict[str, bytes]
    notes: list[str]
    known: set[tuple[str, str]]

    def zip(self) -> bytes:
        buffer = BytesIO()
        with ZipFile(buffer, "w") as archive:
            for path, data in sorted(self.files.items()):
                entry = ZipInfo(path)
                entry.external_attr = 0o100644 << 16
                archive.writestr(entry, data, ZIP_DEFLATED)
        return buffer.getvalue()


def export_course(course: Course, download: bool = False) -> Export:
    """Files that nobody touched on the site come back byte for byte. Archived ones stay behind."""
    _restore_used_assets(course)
    version = None
    course.refresh_from_db()
    # Reading takes too long to hold a lock for, so it starts again if the course changed.
    while version != course.version:
        version, site = course.version, read_site(course)
        originals = {row.path: row for row in course.originals.all()}
        assets = course.assets.filter(removal=None).values_list("path", "bytes__data")
        files = {path: bytes(data) for path, data in assets}
        course.refresh_from_db()
    shown = _without_archived(site)
    files |= _structure_files(originals, site, shown) | _lesson_files(originals, shown)
    read = _add_config(course, files, originals, shown)

    # Equal folders name the same state, so git sees no change. Uploads cannot be told apart by
    # their place as folders can, so each download gets a name of its own.
    mark = digest_of(repr(sorted(read.files.items())))[:12]
    if download or course.baselines.filter(name=mark, imported_at__isnull=False).exists():
        mark = token_hex(6)
    state = replace(shown, settings=read.settings, assets=read.assets)
    values = {"state": state.as_data(), "files": {path: digest_of(x) for path, x in files.items()}}
    course.baselines.update_or_create(name=mark, sender="", defaults=values)
    files[MARK_FILE] = f"{MARK_COMMENT}\nexported: '{mark}'\n".encode()
    earlier = course.baselines.values_list("files", flat=True).iterator()
    return Export(files, _notes(site, shown), {pair for row in earlier for pair in row.items()})


def _restore_used_assets(course: Course) -> None:
    """An old revision or an archived lesson that has come back brings its files along."""
    removed = RemovedAsset.objects.filter(asset__course=course)
    paths = set(removed.values_list("asset__path", flat=True))
    shown = _without_archived(read_site(course)) if paths else CourseState()
    used = {path for _, path in uses_of(paths, shown)}
    used.update(*(lesson.attachments for lesson in shown.lessons.values()))
    if paths & used:
        removed.filter(asset__path__in=paths & used).delete()
        Course.objects.filter(pk=course.pk).renew_version()


def _add_config(
    course: Course, files: dict[str, bytes], originals: dict[str, Original], shown: CourseState
) -> CourseState:
    """Say as little in course.yml as it takes for `files` to read as `shown`."""
    name = next((path for path in originals if path.lower() in CONFIG_NAMES), CONFIG_NAMES[0])
    original, banks = bytes(originals[name].data) if name in originals else b"", read_banks(course)

    def read_with(config: bytes) -> Folder:
        files[name] = config
        return read_folder(tree_of(course.slug, files), banks)

    folder = read_with(original)
    # Without its archived lesson beside it, a handout would come back as a lesson.
    wanted = {path for x in shown.lessons.values() for path in [x.path, *x.attachments]}
    strays = (shown.assets.keys() - wanted) & {x.path for x in folder.state.lessons.values()}
    for path in strays:
        del files[path]
    folder = read_with(original) if strays else folder
    excludes = folder.config.exclude and folder.skipped
    if not original or excludes or _content(folder.state) != _content(shown):
        folder = read_with(write_config(original, shown, list(files), outline=False))
    if _content(folder.state) != _content(shown):
        folder = read_with(write_config(original, shown, list(files), outline=True))
    return folder.state


def _without_archived(state: CourseState) -> CourseState:
    modules = {key: x for key, x in state.modules.items() if not x.archived}
    lessons = {key: x for key, x in state.lessons.items() if x.module in modules and not x.archived}
    used = {lesson.module for lesson in lessons.values()}
    modules = {key: module for key, module in modules.items() if module.title or key in used}
    return replace(state, modules=modules, lessons=lessons)


def _content(state: CourseState) -> object:
    """Equal for two courses that read alike, whatever their ids."""
    outline = [
        (state.modules[key], [replace(state.lessons[pk], module=0, draft="") for pk in members])
        for key, members in state.lessons_by_module().items()
    ]
    return outline, DEFAULTS | {"access": Course.Access.INVITED} | state.settings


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
            kept = path.lower().endswith(NAVIGATION_FILES) and path.lower() not in CONFIG_NAMES
        if kept:
            files[path] = bytes(row.data)
    return ({readme: description.encode()} if description else {}) | files


def _text(row: Original) -> str:
    return read_text(row.path, bytes(row.data))


def _notes(site: CourseState, shown: CourseState) -> list[str]:
    notes = [
        f"{lesson.path} is as learners see it. Its newer draft stays on the site."
        for lesson in shown.lessons.values()
        if lesson.draft
    ]
    archived = [lesson for key, lesson in site.lessons.items() if key not in shown.lessons]
    return notes + [f"{lesson.path} is archived, and stays on the site." for lesson in archived]
