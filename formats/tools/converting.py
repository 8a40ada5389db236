"""Turning another tool's folder into one of Parley's, before it is read as any other."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from formats.folders.course import Folder
from formats.folders.findings import FileError, read_text
from formats.folders.names import is_markdown
from formats.folders.selection import PAPERWORK, find_excluded
from formats.folders.tree import Tree
from formats.tools.detection import is_converted, tool_of_page
from formats.tools.navigation import Navigation
from formats.tools.notebooks import read_notebook
from formats.tools.page import Page
from formats.tools.project import Project, lesson_path
from formats.tools.text import Text
from formats.tools.titles import add_head, own_title
from markup.limits import MAX_LESSON_BYTES
from markup.source import normalise

Tool = type[Page]


class Source(NamedTuple):
    tool: Tool
    text: Text


def convert_tree(tree: Tree, tool: Tool | None, navigation: Navigation, folder: Folder) -> Tree:
    """The tree with its pages converted. One in which no page needs that stays as it is."""
    project = Project(tree, navigation)
    sources = dict(_read_sources(project, tool, folder))
    project.titles = {path: own_title(x.text, x.text.body()) for path, x in sources.items()}
    if any(source.tool.refers for source in sources.values()):
        # A page may name what a later one labels, so a first round only gathers the labels.
        _convert(Project(tree, navigation, project.labels), sources)
    bodies = _convert(project, sources)
    if tool and "README.md" in tree.sizes.keys() - sources.keys():
        # The description is no page of the tool's, and its pictures may lie anywhere.
        readme = read_text("README.md", tree.read("README.md"))
        tool(project, "README.md").relink(Text.of_file("README.md", readme))
    folder.findings += project.findings()
    folder.linked = project.linked
    listed = {item.path: item.title for item in reversed(navigation.items)}
    _follow_pages(navigation, project, folder)
    if all(_is_same(sources[path], body, listed.get(path, "")) for path, body in bodies.items()):
        return tree

    tree = replace(tree, sizes=dict(tree.sizes), readers=dict(tree.readers))
    parts = (project.included & bodies.keys()) - {*listed, *folder.config.outlined, "README.md"}
    for path in parts if listed else []:
        del bodies[path], tree.sizes[path]
        folder.skipped[path] = "it is part of another page"
    for path in [*project.keys, *bodies]:
        tree.sizes.pop(path, None)
    files = dict(project.pictures)
    for path, body in (bodies | project.pages).items():
        source = sources.get(path) or Source(tool or Page, Text.of_file(path, ""))
        page = source.tool(project, path)
        body = page.sub(body, r"\n(?:[ \t]*+\n){2,}", "\n\n").trim()
        text = add_head(page, source.text, body, listed.get(path, ""))
        files[lesson_path(path)] = normalise(text.string).encode()
        folder.places[lesson_path(path)] = text.places
    for path, data in files.items():
        tree.add(path, len(data), partial(bytes, data))
    return tree


def _read_sources(
    project: Project, tool: Tool | None, folder: Folder
) -> Iterator[tuple[str, Source]]:
    tree, navigation = project.tree, project.navigation
    listed = {item.path for item in navigation.items}

    def is_page(path: str) -> bool:
        if path not in listed and (
            not path.startswith(navigation.root) or PAPERWORK.fullmatch(path)
        ):
            return False
        if is_markdown(path) or not tool:
            return is_markdown(path)
        # What the tool would not build is a download.
        if path in listed:
            return path.endswith((*tool.suffixes, ".ipynb"))
        return path.endswith(tool.suffixes) and not navigation.closed

    paths = sorted(filter(is_page, tree.sizes.keys() - navigation.files))
    paths = sorted(set(paths) - find_excluded(paths, navigation, folder.config).keys())
    tree.check_limits(paths)
    for path in paths:
        try:
            string = read_text(path, tree.read(path))
            if (own := tool or tool_of_page(path, string)) and not is_converted(string):
                yield path, Source(own, _as_markdown(own(project, path), string))
        except FileError as error:
            if not is_markdown(path):  # Markdown's faults are reported when it is read as a lesson.
                folder.findings.append(error.finding)


def _as_markdown(page: Page, string: str) -> Text:
    is_notebook = page.path.endswith(".ipynb")
    text = read_notebook(page, string) if is_notebook else Text.of_file(page.path, string)
    if len(text.string) > MAX_LESSON_BYTES:
        raise FileError(page.path, 1, f"A lesson can be at most {MAX_LESSON_BYTES // 1000} KB.")
    return text


def _convert(project: Project, sources: dict[str, Source]) -> dict[str, Text]:
    bodies = {}
    for path, source in sources.items():
        page = source.tool(project, path)
        body = page.convert(page.without_hidden(source.text.body()))
        bodies[path] = page.without_solutions(body)  # last, since an include may bring one
    return bodies


def _follow_pages(navigation: Navigation, project: Project, folder: Folder) -> None:
    """Make the navigation name the converted pages."""
    for note in navigation.notes:
        folder.warn(navigation.source, 0, note)
    for item in navigation.items:
        if item.path.endswith(".rst"):
            folder.warn(navigation.source, item.line, f"Parley cannot read {item.path}.")
        item.path = lesson_path(item.path)
        item.section = project.titles.get(item.section, item.section)
    navigation.hidden = {lesson_path(path): why for path, why in navigation.hidden.items()}


def _is_same(source: Source, body: Text, listed_as: str) -> bool:
    lacks_title = listed_as and "#" not in body.string and not own_title(source.text, body)
    same_words = source.text.body().string.split() == body.string.split()
    return is_markdown(source.text.places[0].path) and same_words and not lacks_title
