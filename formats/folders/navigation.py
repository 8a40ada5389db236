"""The order of lessons, where an mdBook, GitBook or MkDocs project already gives one."""

import posixpath
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import yaml
from pathspec import GitIgnoreSpec

from formats.folders.config import checked_patterns, compose_yaml
from formats.folders.findings import FileError, read_text
from formats.folders.names import is_markdown
from formats.folders.tree import Tree
from formats.paths import path_of

PART = re.compile(r"#{1,3}[ \t]+(.*)")
CHAPTER = re.compile(
    r"([ \t]*+)(?:(?:[-*+]|\d+\.)[ \t]++)?\[(.{0,300}?)\]"
    r"\((?:<([^>]*)>|([^\"]*?)(?: \".*\")?)\)\s*$"
)


@dataclass
class Item:
    """A listed file. Without a section, its folder is its module."""

    path: str
    line: int
    section: str = ""


@dataclass
class Navigation:
    """`root` is the folder of the lessons, with its slash. `files` said all this."""

    root: str = ""
    title: str = ""
    source: str = ""
    items: list[Item] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    closed: bool = False  # whether the tool builds only the pages that it lists
    patterns: dict[str, list[str]] = field(default_factory=dict)  # by the setting that has them

    def matching(self, setting: str, paths: Iterable[str]) -> set[str]:
        spec = GitIgnoreSpec.from_lines(self.patterns.get(setting, []))
        inside = (path for path in paths if path.startswith(self.root))
        return {path for path in inside if spec.match_file(path.removeprefix(self.root))}

    def drafts(self, paths: list[str]) -> dict[str, str]:
        """The files that the tool keeps off its site, each with the reason."""
        found = dict.fromkeys(self.matching("draft_docs", paths), "draft_docs names it")
        if self.closed:
            unlisted = set(filter(is_markdown, paths)) - {item.path for item in self.items}
            found |= dict.fromkeys(unlisted, f"{self.source} does not list it")
        return found


def read_navigation(tree: Tree) -> Navigation:
    if mkdocs := tree.find("mkdocs.yml", "mkdocs.yaml"):
        navigation = _read_mkdocs(mkdocs, tree)
    elif book := tree.find("book.toml"):
        navigation = _read_book(book, tree.read(book))
    else:
        navigation = Navigation()
    if not any(path.startswith(navigation.root) for path in tree.sizes):
        navigation.root = ""
    places = [navigation.root] if navigation.files else ["", "src/"]
    summary = tree.find(*(f"{place}SUMMARY.md" for place in places))
    if summary and not navigation.items:
        items = _read_summary(summary, read_text(summary, tree.read(summary)))
        # A lesson may be called summary.md, and may well link to other lessons.
        is_summary = summary.endswith("SUMMARY.md") or _is_all_links(tree, summary, items)
        if is_summary and (items or navigation.files):
            navigation.closed = not mkdocs
            navigation.source, navigation.items = summary, items
            navigation.root = summary[: -len("SUMMARY.md")]
            navigation.files.append(summary)
    return navigation


def _is_all_links(tree: Tree, summary: str, items: list[Item]) -> bool:
    lines = read_text(summary, tree.read(summary)).split("\n")
    return len(items) == sum(1 for line in lines if line.strip(" -") and not PART.match(line))


def _folder(name: object) -> str:
    folder = posixpath.normpath(str(name))
    return "" if folder == "." else f"{folder}/"


def _read_book(path: str, data: bytes) -> Navigation:
    try:
        book = tomllib.loads(read_text(path, data)).get("book", {})
        title, root = str(book.get("title", "")), _folder(book.get("src", "src"))
    except (tomllib.TOMLDecodeError, RecursionError, AttributeError) as error:
        raise FileError(path, 0, f"This is not a valid book.toml: {error}.") from None
    return Navigation(root, title, files=[path])


def _read_summary(path: str, text: str) -> list[Item]:
    """Headings name the modules. Without any, so does each chapter that has subchapters."""
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda found: "\n" * found[0].count("\n"), text)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if lines and lines[0][1].startswith("# "):
        del lines[0]  # the summary's own title
    has_parts = any(PART.match(line) for _, line in lines)
    chapters = {number: found for number, line in lines if (found := CHAPTER.match(line[:1000]))}
    indents = [len(found[1].expandtabs(4)) for found in chapters.values()]
    top = min(indents, default=0)
    depths = dict(zip(chapters, zip(indents, [*indents[1:], top], strict=False), strict=True))
    items, section = [], ""
    for number, line in lines:
        if part := PART.match(line):
            section = part[1].strip()
        elif line.startswith("---"):
            section = ""
        elif found := chapters.get(number):
            own, following = depths[number]
            if own == top and not has_parts:
                section = found[2] if following > top else ""
            if target := path_of(found[3] or found[4] or "", path):
                items.append(Item(target, number, section))
    return items


def _read_mkdocs(path: str, tree: Tree) -> Navigation:
    nodes: dict[str, yaml.Node] = {}
    files: list[str] = []
    name: str | None = path
    while name in tree.sizes and name not in files:
        files.append(name)
        own = {key.value: value for key, value in _pairs(compose_yaml(name, tree.read(name)))}
        nodes = own | nodes
        name = path_of(str(own["INHERIT"].value), name) if "INHERIT" in own else None
    texts = {key: node.value for key, node in nodes.items() if isinstance(node, yaml.ScalarNode)}
    folder = _folder(texts.get("docs_dir", "docs"))
    navigation = Navigation(folder, texts.get("site_name", ""), path, files=files)
    for setting, default in ("exclude_docs", ["/templates/"]), ("draft_docs", []):
        lines = [line.partition(" #")[0].strip() for line in _lines(nodes.get(setting))]
        try:
            navigation.patterns[setting] = checked_patterns([*default, *filter(None, lines)])
        except ValueError as error:
            line = nodes[setting].start_mark.line + 1
            raise FileError(path, line, f"`{setting}` must be {error}.") from None
    if nav := nodes.get("nav"):
        for node, section in _pages(nav):
            if target := path_of(node.value, folder):
                navigation.items.append(Item(target, node.start_mark.line + 1, section))
    return navigation


def _lines(node: yaml.Node | None) -> list[str]:
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    return [line for x in items if isinstance(x, yaml.ScalarNode) for line in x.value.split("\n")]


def _pairs(node: yaml.Node | None) -> list[tuple[yaml.Node, yaml.Node]]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return [(key, value) for key, value in pairs if isinstance(key, yaml.ScalarNode)]


def _pages(nav: yaml.Node) -> Iterator[tuple[yaml.Node, str]]:
    """Each page once, under its outermost section."""
    seen, waiting = set(), [(nav, "")]
    while waiting:
        node, section = waiting.pop()
        if node in seen:
            continue
        seen.add(node)
        if isinstance(node, yaml.ScalarNode):
            yield node, section
        elif isinstance(node, yaml.SequenceNode):
            waiting += [(item, section) for item in reversed(node.value)]
        for key, value in reversed(_pairs(node)):
            title = "" if isinstance(value, yaml.ScalarNode) else key.value
            waiting.append((value, section or title))
