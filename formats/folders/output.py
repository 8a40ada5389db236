"""Writing course.yml, and putting a course's files into a folder."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import yaml
from pathspec import GitIgnoreSpec

from formats.folders.config import DEFAULTS, MARK_FILE, SETTINGS, compose_yaml, read_config
from formats.folders.course import CourseState, Folder, LessonState, digest_of
from formats.folders.findings import FileError, read_text
from formats.folders.names import is_markdown, slugs_of, title_from
from formats.folders.tree import read_path
from formats.paths import is_course_path
from formats.tools.detection import find_tool, is_converted, tool_of_page
from markup.front import read_front_matter
from markup.yaml_nodes import key_name

TANGLED = re.compile(r"(?m)^\.\.\.|[\s\[,]&\w|[\x85\u2028\u2029]")  # an end, an anchor, odd breaks


def write_config(original: bytes, state: CourseState, paths: list[str], outline: bool) -> bytes:
    """The course.yml for `state`. What still holds in the `original` stays, comments included."""
    before = read_config("course.yml", original)
    stated, wanted = DEFAULTS | before.settings, DEFAULTS | state.settings
    values = {name: wanted[name] for name in SETTINGS if wanted.get(name) != stated.get(name)}
    # Something made in the browser may have the very name that the author's files leave out.
    harmful = [x for x in before.exclude if any(GitIgnoreSpec.from_lines([x]).match_files(paths))]
    if any(GitIgnoreSpec.from_lines(before.exclude).match_files(paths)):
        values["exclude"] = [pattern for pattern in before.exclude if pattern not in harmful]
    if outline:
        values["outline"] = _outline(state)
    kept = _without_keys(original, {*values, "outline"})
    added = yaml.safe_dump(values, sort_keys=False, allow_unicode=True, width=1000)
    return (kept + added if values else kept).encode()


def _without_keys(original: bytes, names: set[str]) -> str:
    root = compose_yaml("course.yml", original)
    kept = [pair for pair in root.value if key_name(pair[0]) not in names] if root else []
    if not isinstance(root, yaml.MappingNode) or not kept:
        return ""
    text = read_text("course.yml", original)
    if root.flow_style or root.start_mark.column or TANGLED.search(text):
        # Such a file cannot be changed line by line.
        return str(yaml.serialize(yaml.MappingNode(root.tag, kept), allow_unicode=True))
    starts = {key.start_mark.line: key_name(key) for key, _ in root.value}
    lines, name = [], ""
    for number, line in enumerate(text.rstrip("\n").split("\n")):
        name = starts.get(number, name)
        if name not in names or line.startswith("#"):
            lines.append(f"{line}\n")
    return "".join(lines)


def _outline(state: CourseState) -> list[dict[str, Any]]:
    slugs = slugs_of([lesson.path for lesson in state.lessons.values()])
    outline = []
    for key, members in state.lessons_by_module().items():
        module = state.modules[key]
        fields = {"title": module.title, "folder": module.path, "unpublished": module.unpublished}
        lessons = [_entry(state.lessons[pk], slugs) for pk in members]
        outline.append({name: x for name, x in fields.items() if x} | {"lessons": lessons})
    return outline


def _entry(lesson: LessonState, slugs: dict[str, str]) -> str | dict[str, Any]:
    entry: dict[str, Any] = {}
    if lesson.slug != slugs[lesson.path]:
        entry["slug"] = lesson.slug
    if lesson.unpublished != read_front_matter(lesson.source).draft:
        entry["unpublished"] = lesson.unpublished
    if lesson.attachments:
        entry["attachments"] = list(lesson.attachments)
    return {"file": lesson.path} | entry if entry else lesson.path


def write_course(folder: Folder) -> dict[str, bytes]:
    """The files of a folder as Parley has read it, with its order spelt out in course.yml."""
    state, name = folder.state, folder.config.path
    state.settings.setdefault("title", title_from(folder.tree.name))
    files = folder.assets | {x.path: x.source.encode() for x in state.lessons.values()}
    if description := state.settings.get("description"):
        files[folder.description_path] = description.encode()
    config = write_config(folder.originals.get(name, b""), state, list(files), outline=True)
    return files | {name: config}


def write_folder(
    root: Path, files: dict[str, bytes], known: Collection[tuple[str, str]], force: bool = False
) -> list[str]:
    """Write `files`, and remove those that have left the course. Return what was removed.

    Only a file that is `known`, by its path and digest, is replaced or removed without `force`.
    """
    root = root.resolve()
    _spare_originals(root, files)
    found = {}
    for path in files.keys() | {path for path, _ in known}:
        target = root / path
        is_plain = is_course_path(path) and target.resolve() == target
        if path in files and not is_plain and not _leads_to(root, target, files[path]):
            raise FileError(str(target), 0, "This leads out of the folder. Nothing was written.")
        if (is_plain or path in files) and target.is_file():
            found[path] = digest_of(target.read_bytes())
    changed = {path for path, data in files.items() if found.get(path) != digest_of(data)}
    ours = {path for path, digest in found.items() if (path, digest) in known}
    if not force and (foreign := sorted((changed & found.keys()) - ours - {MARK_FILE})):
        message = f"Nothing was written, since the site lacks what is in {', '.join(foreign)}."
        advice = "Import that first, choose another folder, or write over it with --force."
        raise FileError(str(root), 0, f"{message} {advice}")
    for path in ours - files.keys():
        (root / path).unlink()
    for path in sorted(changed):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(files[path])
    return sorted(ours - files.keys())


def _leads_to(root: Path, link: Path, data: bytes) -> bool:
    """Whether a symbolic link leads to these very bytes, within the folder."""
    return link.resolve().is_relative_to(root) and link.is_file() and link.read_bytes() == data


def _spare_originals(root: Path, files: dict[str, bytes]) -> None:
    """Converted text has lost includes, hidden cells and more, so it never replaces its source."""
    pages = filter(is_markdown, files)
    converted = [path for path in pages if is_converted(files[path].decode(errors="replace"))]
    if not converted or not root.is_dir():
        return
    tree = read_path(root)
    there = (path for path in converted if path in tree.sizes)
    tools = (tool_of_page(path, tree.read(path).decode(errors="replace")) for path in there)
    if tool := find_tool(tree)[0] or next(filter(None, tools), None):
        message = f"Nothing was written, since this folder holds the originals for {tool.tool}."
        raise FileError(str(root), 0, f"{message} Choose another folder.")
