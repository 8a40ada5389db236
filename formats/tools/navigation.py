"""What a tool's own files say about its pages: where they are, their order, and which are shown."""

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

import yaml
from pathspec import GitIgnoreSpec

from formats.folders.config import checked_patterns, compose_yaml
from formats.folders.findings import FileError
from formats.folders.names import is_markdown, natural_key
from formats.folders.tree import Tree
from markup.front import FRONT_KEYS, split_front_matter
from markup.source import Unreadable, normalise
from markup.yaml_nodes import compose, line_of, listed, mapping, text_of

PAGE_SUFFIXES = (".md", ".mdx", ".markdown", ".qmd", ".Rmd", ".ipynb", ".rst")
# The tables of contents of Jupyter Book, MyST, Quarto and Hugging Face differ only in their words.
FILE_KEYS = ("root", "file", "local", "href", "part", "glob", "pattern", "auto")
TITLE_KEYS = ("caption", "title", "text", "section", "part")
LIST_KEYS = ("parts", "subtrees", "chapters", "sections", "entries", "children", "contents", "menu")


@dataclass
class Item:
    """A listed file. Without a section, its folder is its module."""

    path: str
    line: int
    section: str = ""  # a title, or the path of the page that has it
    title: str = ""


@dataclass
class Navigation:
    """`root` is the folder of the lessons, with its slash. `files` said all this."""

    root: str = ""
    title: str = ""
    source: str = ""
    items: list[Item] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    closed: bool = False  # whether the tool builds only the pages that it lists
    patterns: dict[str, list[str]] = field(default_factory=dict)  # "exclude_docs", "draft_docs"
    hidden: dict[str, str] = field(default_factory=dict)  # pages for staff only, with the reason
    bases: list[str] = field(default_factory=list)  # other folders that links start from
    has_macros: bool = False  # whether pages are templates
    include_bases: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what `source` says and Parley cannot follow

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
        return found | {path: self.hidden[path] for path in paths if path in self.hidden}

    def add_patterns(self, setting: str, nodes: list[yaml.Node]) -> None:
        lines = [line.partition(" #")[0].strip() for x in nodes for line in text_of(x).split("\n")]
        try:
            patterns = [*self.patterns.get(setting, []), *filter(None, lines)]
            self.patterns[setting] = checked_patterns(patterns)
        except ValueError as error:
            raise FileError(
                self.source, line_of(nodes[0]), f"`{setting}` must be {error}."
            ) from None

    def add_contents(self, tree: Tree, contents: yaml.Node | None, section: str = "") -> None:
        """Add each page of a table of contents, under its outermost section."""
        seen, waiting = set(), [(contents, section)]
        while waiting:
            node, section = waiting.pop()
            if node is None or node in seen:
                continue
            seen.add(node)
            keys = mapping(node)
            names = [text_of(keys[key]) for key in FILE_KEYS if key in keys] or [text_of(node)]
            paths = list(self._pages(tree, names[0], needed="part" not in keys))
            titles = [text_of(keys[key]) for key in TITLE_KEYS if key in keys]
            title = next((title for title in titles if title not in paths), "")
            below = [keys[key] for key in LIST_KEYS if key in keys]
            if below and "root" not in keys:
                section = section or title or "".join(paths[:1])
            if text_of(keys.get("hidden")) == "true" and "root" not in keys:
                self.hidden |= dict.fromkeys(paths, "it is marked as hidden")
            self.items += [Item(path, line_of(node), section, title) for path in paths]
            below = node.value if isinstance(node, yaml.SequenceNode) else below
            waiting += [(child, section) for child in reversed(below)]

    def _pages(self, tree: Tree, name: str, needed: bool) -> Iterator[str]:
        if not name.strip("-") or "://" in name:
            return
        path = posixpath.normpath(self.root + name.lstrip("/"))
        names = [path + suffix for suffix in ("", *PAGE_SUFFIXES)]
        if found := next((each for each in names if each in tree.sizes), None):
            yield found
        elif 0 < path.count("*") < 4:
            pages = (each for each in tree.sizes if each.endswith(PAGE_SUFFIXES))
            fitting = (x for x in pages if any(fnmatchcase(x, pattern) for pattern in names))
            yield from sorted(fitting, key=natural_key)
        elif needed and (inside := [x for x in tree.sizes if x.startswith(f"{path}/")]):
            yield from sorted((x for x in inside if x.endswith(PAGE_SUFFIXES)), key=natural_key)
        elif needed:
            yield path if path.endswith(PAGE_SUFFIXES) else f"{path}.md"


def folder_at(*parts: str) -> str:
    """A folder's path with its slash. The top has neither."""
    folder = posixpath.normpath(posixpath.join(*parts))
    return "" if folder == "." else f"{folder}/"


def read_yaml(tree: Tree, path: str) -> dict[str, yaml.Node]:
    return mapping(compose_yaml(path, tree.read(path))) if path in tree.sizes else {}


def read_options(source: str) -> dict[str, str]:
    """The YAML settings of a cell or a directive, each as one line. Raises Unreadable."""
    lines = {key: " ".join(map(text_of, listed(x))) for key, x in mapping(compose(source)).items()}
    return {key: " ".join(line.split()) for key, line in lines.items()}


def read_front_keys(source: str) -> dict[str, yaml.Node]:
    """All of a page's front matter, also what means nothing to Parley. Faulty YAML has none."""
    source = normalise(source)
    front = source[: len(source) - len(split_front_matter(source).body)].strip()
    try:
        return mapping(compose(front.partition("\n")[2].rpartition("\n")[0], FRONT_KEYS))
    except Unreadable:
        return {}
