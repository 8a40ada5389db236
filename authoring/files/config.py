"""course.yml: a course's settings and, where the files' names do not tell it, its outline."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

import yaml
from pathspec import GitIgnoreSpec

from authoring.files.findings import FileError, Finding, read_text
from authoring.files.names import is_slug
from courses.assets import is_course_path
from courses.models import Course
from markup.front import FRONT_KEYS, QUIZ_KEYS

CONFIG_NAMES = ("course.yml", "course.yaml")
MAX_YAML_BYTES = 1_000_000
MAX_PATTERNS = 200

Readers = Mapping[str, Callable[[yaml.Node], Any]]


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

    settings: dict[str, Any] = field(default_factory=dict)
    exclude: list[str] = field(default_factory=list)
    outline: list[Group] | None = None
    exported: str = ""
    findings: list[Finding] = field(default_factory=list)


def compose_yaml(path: str, data: bytes) -> yaml.Node | None:
    """Nodes keep their lines, and a tag such as MkDocs's !!python/name does nothing."""
    if len(data) > MAX_YAML_BYTES:
        raise FileError(path, 0, f"This file is larger than {MAX_YAML_BYTES // 10**6} MB.")
    try:
        node: yaml.Node | None = yaml.compose(read_text(path, data), yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        message = f"This is not valid YAML: {cause}. Indent and separate with plain spaces, "
        message += "and quote any value with : or # in it."
        raise FileError(path, mark.line + 1 if mark else 1, message) from None
    if node is not None and not isinstance(node, yaml.MappingNode):
        raise FileError(path, node.start_mark.line + 1, "Write each setting as `key: value`.")
    return node


def key_name(key: object) -> str:
    return str(key).strip().lower().replace("-", "_").replace(" ", "_")


def read_config(path: str, data: bytes) -> Config:
    root = compose_yaml(path, data)
    reader = _Reader(path)
    structure: Readers = {"exclude": _patterns, "exported": _text, "outline": reader.outline}
    values = reader.mapping(root, {**SETTINGS, **structure}) if root else {}
    settings = {name: values.pop(name) for name in SETTINGS if name in values}
    return Config(settings, findings=reader.findings, **values)


class _Reader:
    def __init__(self, path: str) -> None:
        self.path = path
        self.findings: list[Finding] = []
        self.seen: set[yaml.Node] = set()

    def mapping(self, node: yaml.Node, readers: Readers) -> dict[str, Any]:
        if not isinstance(self.once(node), yaml.MappingNode):
            raise ValueError("a list of modules, each with its `title` and `lessons`")
        values: dict[str, Any] = {}
        for key, value in node.value:
            name = key_name(key.value) if isinstance(key, yaml.ScalarNode) else ""
            if name in values:
                self.report(key, f"`{name}` is given twice. Remove one.")
            elif name not in readers:
                for near in get_close_matches(name, readers, 1, 0.8):
                    self.report(key, f"`{name}` has no effect. Did you mean `{near}`?", error=False)
            elif not value.tag.endswith(":null"):
                try:
                    values[name] = readers[name](value)
                except ValueError as error:
                    self.report(key, f"`{name}` must be {error}.")
        return values

    def once(self, node: yaml.Node) -> yaml.Node:
        """An alias could repeat the work without making the file any longer."""
        if node in self.seen:
            raise ValueError("written out, not repeated with an alias")
        self.seen.add(node)
        return node

    def report(self, node: yaml.Node, message: str, error: bool = True) -> None:
        self.findings.append(Finding(self.path, node.start_mark.line + 1, message, error))

    def outline(self, node: yaml.Node) -> list[Group]:
        keys = {"title": _text, "folder": _path, "unpublished": _boolean, "lessons": self.lessons}
        return [Group(**self.mapping(item, keys)) for item in _items(node)]

    def lessons(self, node: yaml.Node) -> list[Entry]:
        return [self.lesson(item) for item in _items(self.once(node))]

    def paths(self, node: yaml.Node) -> list[str]:
        return [_path(item) for item in _items(self.once(node))]

    def lesson(self, node: yaml.Node) -> Entry:
        if isinstance(node, yaml.ScalarNode):
            return Entry(_path(node))
        keys = {"file": _path, "slug": _slug, "unpublished": _boolean, "attachments": self.paths}
        values = self.mapping(node, keys)
        if "file" not in values:
            raise ValueError("a list of files, or of entries that each have a `file`")
        return Entry(**values)


# Values are spelt as in a lesson's front matter.
_text: Callable[[yaml.Node], Any] = FRONT_KEYS["title"]
_boolean = FRONT_KEYS["draft"]


def _items(node: yaml.Node) -> list[yaml.Node]:
    return node.value if isinstance(node, yaml.SequenceNode) else [node]


def _path(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode) or not is_course_path(node.value.rstrip("/")):
        raise ValueError("a path within the course, such as basics/intro.md")
    return str(node.value.rstrip("/"))


def _slug(node: yaml.Node) -> str:
    if not is_slug(slug := _text(node)):
        raise ValueError("letters, digits and hyphens")
    return str(slug)


def _patterns(node: yaml.Node) -> list[str]:
    try:
        patterns = [_text(item).replace("\\", "/").removeprefix("./") for item in _items(node)]
        GitIgnoreSpec.from_lines(patterns[:MAX_PATTERNS])
    except (ValueError, re.error):
        raise ValueError('a list of patterns, such as [drafts/, "*.pdf"]') from None
    # Each further star multiplies the time that a long name takes to match.
    if len(patterns) > MAX_PATTERNS or any(len(re.findall(r"\*+", p)) > 3 for p in patterns):
        raise ValueError(f"at most {MAX_PATTERNS} patterns, each with at most three wildcards")
    return patterns


def _access(node: yaml.Node) -> str:
    access = key_name(_text(node)).replace("_", "-")
    if access not in Course.Access.values:
        raise ValueError("public, signed-in or invited")
    return access


def _topics(node: yaml.Node) -> dict[str, float]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else [(node, node)]
    try:
        topics = {_text(name): float(_text(weight).rstrip("% ")) for name, weight in pairs}
        if not all(0 < weight < math.inf for weight in topics.values()):
            raise ValueError
    except ValueError:
        raise ValueError("each topic with a weight above 0, such as {Security: 24}") from None
    return {name: plain_number(weight) for name, weight in topics.items()}


def plain_number(number: float) -> float:
    return int(number) if number == int(number) else number


SETTINGS: Readers = {
    "title": _text,
    "access": _access,
    "pass_mark": QUIZ_KEYS["pass_mark"],
    "sequential": _boolean,
    "topics": _topics,
}
