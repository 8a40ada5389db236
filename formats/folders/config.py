"""course.yml: a course's settings and, where the files' names do not tell it, its outline."""

import math
import re
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

import yaml
from pathspec import GitIgnoreSpec

from formats.folders.findings import FileError, Finding, errors_in, read_text
from formats.folders.names import is_slug
from formats.paths import PICTURE, is_course_path
from markup import yaml_nodes
from markup.document import Problem
from markup.yaml_nodes import Readers, boolean, listed, text

CONFIG_NAMES = ("course.yml", "course.yaml")
MARK_FILE = "parley-export.yml"
MAX_YAML_BYTES = 1_000_000
MAX_PATTERNS = 200
# The settings of a course whose files state none. Its title and access have no such value.
DEFAULTS = {"pass_mark": 70, "sequential": False, "topics": {}}
DEFAULTS |= dict.fromkeys(["language", "cover", "description"], "")


@dataclass
class Entry:
    """A lesson's file, and whatever the outline says about it."""

    file: str
    slug: str = ""
    unpublished: bool | None = None
    attachments: list[str] | None = None


@dataclass
class Group:
    """A module and its lessons."""

    title: str = ""
    folder: str = ""
    unpublished: bool = False
    lessons: list[Entry] = field(default_factory=list)


@dataclass
class Config:
    """`settings` holds only what the file states."""

    path: str = CONFIG_NAMES[0]
    settings: dict[str, Any] = field(default_factory=dict)
    exclude: list[str] = field(default_factory=list)
    outline: list[Group] | None = None
    exported: str = ""
    findings: list[Finding] = field(default_factory=list)

    @property
    def entries(self) -> list[Entry]:
        return [entry for group in self.outline or [] for entry in group.lessons]

    @property
    def outlined(self) -> set[str]:
        return {entry.file for entry in self.entries}


def compose_yaml(path: str, data: bytes, lists: bool = False) -> yaml.Node | None:
    if len(data) > MAX_YAML_BYTES:
        raise FileError(path, 0, f"This file is larger than {MAX_YAML_BYTES // 10**6} MB.")
    with errors_in(path):
        node = yaml_nodes.compose(read_text(path, data), [*SETTINGS, "exclude"])
    if node is not None and not lists and not isinstance(node, yaml.MappingNode):
        raise FileError(path, yaml_nodes.line_of(node), "Write each setting as `key: value`.")
    return node


def read_config(path: str, data: bytes) -> Config:
    root, reader = compose_yaml(path, data), _Reader()
    structure: Readers = {"exclude": _patterns, "exported": _mark, "outline": reader.outline}
    values = reader.mapping(root, {**SETTINGS, **structure}) if root else {}
    settings = {name: values.pop(name) for name in SETTINGS if name in values}
    findings = [Finding(path, x.line, x.message, _is_fatal(x)) for x in reader.problems]
    return Config(path, settings, findings=findings, **values)


def _is_fatal(problem: Problem) -> bool:
    """Other tools have these two keys too, so a value that Parley cannot use stops no import."""
    return problem.error and not problem.message.startswith(("`language` must", "`cover` must"))


class _Reader:
    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self.seen: set[yaml.Node] = set()

    def mapping(self, node: yaml.Node, readers: Readers) -> dict[str, Any]:
        if not isinstance(node, yaml.MappingNode):
            raise ValueError("a list of modules, each with its `title` and `lessons`")
        return yaml_nodes.read_keys(node, readers, self.problems)

    def items(self, node: yaml.Node) -> list[yaml.Node]:
        """An alias could repeat the work without making the file any longer."""
        nested = {each for each in [node, *listed(node)] if isinstance(each, yaml.CollectionNode)}
        if nested & self.seen or len(set(listed(node))) < len(listed(node)):
            raise ValueError("written out, not repeated with an alias")
        self.seen |= nested
        return listed(node)

    def outline(self, node: yaml.Node) -> list[Group]:
        readers: Readers = {"title": text, "folder": _path, "unpublished": boolean}
        readers = {**readers, "lessons": lambda node: list(map(self.lesson, self.items(node)))}
        return [Group(**self.mapping(item, readers)) for item in self.items(node)]

    def lesson(self, node: yaml.Node) -> Entry:
        if isinstance(node, yaml.ScalarNode):
            return Entry(_path(node))
        readers: Readers = {"file": _path, "slug": _slug, "unpublished": boolean}
        readers = {**readers, "attachments": lambda node: list(map(_path, self.items(node)))}
        if "file" not in (values := self.mapping(node, readers)):
            raise ValueError("a list of files, or of entries that each have a `file`")
        return Entry(**values)


def _path(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode) or not is_course_path(node.value.rstrip("/")):
        raise ValueError("a path within the course, such as basics/intro.md")
    return str(node.value.rstrip("/"))


def _slug(node: yaml.Node) -> str:
    if not is_slug(text(node)):
        raise ValueError("letters, digits and hyphens")
    return text(node)


def _patterns(node: yaml.Node) -> list[str]:
    return checked_patterns([text(x).replace("\\", "/").removeprefix("./") for x in listed(node)])


def checked_patterns(patterns: list[str]) -> list[str]:
    """Patterns as in .gitignore. The error says what they must be."""
    # Each further star multiplies the time that a long name takes to match.
    if len(patterns) > MAX_PATTERNS or any(len(re.findall(r"\*+", p)) > 3 for p in patterns):
        raise ValueError(f"at most {MAX_PATTERNS} patterns, each with at most three wildcards")
    try:
        GitIgnoreSpec.from_lines(patterns)
    except (ValueError, re.error):
        raise ValueError('a list of patterns, such as [drafts/, "*.pdf"]') from None
    return patterns


def _mark(node: yaml.Node) -> str:
    if not re.fullmatch("[0-9a-f]{12}", mark := text(node)):
        raise ValueError("as the export wrote it")
    return mark


def _access(node: yaml.Node) -> str:
    access = yaml_nodes.key_name(node).replace("_", "-")
    if access not in ("public", "signed-in", "invited"):
        raise ValueError("public, signed-in or invited")
    return access


def _topics(node: yaml.Node) -> dict[str, float]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else [(node, node)]
    try:
        topics = {text(name): float(text(weight).rstrip("% ")) for name, weight in pairs}
        if not all(0 < weight < math.inf for weight in topics.values()):
            raise ValueError
    except ValueError:
        raise ValueError("each topic with a weight above 0, such as {Security: 24}") from None
    return {name: plain_number(weight) for name, weight in topics.items()}


def _cover(node: yaml.Node) -> str:
    if isinstance(node, yaml.ScalarNode):
        path = normalize("NFC", node.value).replace("\\", "/").removeprefix("./")
        if not path or (is_course_path(path) and PICTURE.search(path)):
            return path
    raise ValueError("the path of a picture in the course, such as images/cover.jpg")


def plain_number(number: float) -> float:
    return int(number) if number == int(number) else number


SETTINGS: Readers = {
    "title": text,
    "access": _access,
    "pass_mark": yaml_nodes.percent,
    "sequential": boolean,
    "topics": _topics,
    "language": lambda node: yaml_nodes.language(node) if node.value else "",
    "cover": _cover,
}
