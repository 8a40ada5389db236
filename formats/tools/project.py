"""What the pages of one folder share while they are converted."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import yaml

from formats.folders.findings import Finding
from formats.folders.names import NUMBER
from formats.folders.tree import Tree
from formats.tools.citations import Work, read_works
from formats.tools.navigation import PAGE_SUFFIXES, Navigation, read_yaml
from formats.tools.text import Place, Text
from markup.yaml_nodes import mapping


class Label(NamedTuple):
    """Something that a cross-reference can name."""

    path: str
    anchor: str
    title: str
    number: str = ""  # such as "Figure 2"


@dataclass
class Project:
    tree: Tree
    navigation: Navigation
    labels: dict[str, Label] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict)  # of the pages, by path
    losses: dict[Place, list[str]] = field(default_factory=lambda: defaultdict(list))
    included: set[str] = field(default_factory=set)
    included_bytes: int = 0
    written: int = 0
    settings: dict[str, dict[str, yaml.Node]] = field(default_factory=dict)  # by file
    keys: set[str] = field(default_factory=set)  # files that hold answers
    linked: set[str] = field(default_factory=set)  # files that the tool would publish
    pages: dict[str, Text] = field(default_factory=dict)  # that conversion adds
    pictures: dict[str, bytes] = field(default_factory=dict)  # likewise

    @cached_property
    def routes(self) -> dict[str, str]:
        pages = (path for path in sorted(self.tree.sizes) if path.endswith(PAGE_SUFFIXES))
        return {route_of(path): path for path in pages}

    @cached_property
    def works(self) -> dict[str, Work]:
        paths = [path for path in sorted(self.tree.sizes) if path.endswith(".bib")]
        return read_works("\n".join(self.tree.read(x).decode(errors="replace") for x in paths))

    def setting(self, name: str, *keys: str) -> yaml.Node | None:
        """What stands under these keys in one of the tool's YAML files."""
        if name not in self.settings:
            self.settings[name] = read_yaml(self.tree, self.navigation.root + name)
        node = self.settings[name].get(keys[0])
        for key in keys[1:]:
            node = mapping(node).get(key)
        return node

    def find(self, name: str, folders: list[str]) -> str:
        """The file that `name` means from the first folder where it means one, or ""."""
        paths = [posixpath.normpath(posixpath.join(x, name.lstrip("/"))) for x in folders]
        exact = next((path for path in paths if path in self.tree.sizes), "")
        return exact or next(filter(None, map(self.routes.get, map(route_of, paths))), "")

    def findings(self) -> list[Finding]:
        """One warning for each kind of loss in a file, with all its lines, and their total."""
        lines = defaultdict(list)
        for place, messages in sorted(self.losses.items()):
            for message in messages:
                lines[place.path, message].append(place.line)
        findings = []
        for (path, message), numbers in lines.items():
            others = ", ".join(map(str, numbers[1:]))
            more = f" ({len(numbers)} times: also at {others})" if others else ""
            findings.append(Finding(path, numbers[0], message + more, error=False))
        if (total := sum(map(len, lines.values()))) > 1:
            message = f"{total} things did not come in as they were. Each has a warning."
            findings.append(Finding(self.tree.name, 0, message, error=False))
        return findings


def route_of(path: str) -> str:
    """A page's address, without all that tools leave out of one."""
    stem = re.sub(r"\.(?:md|mdx|markdown|qmd|Rmd|ipynb|rst|html)$", "", path)
    parts = [NUMBER.sub("", part) for part in stem.casefold().split("/")]
    return "/".join(parts[:-1] if parts[-1] in ("index", "readme", ".") else parts)


def lesson_path(path: str) -> str:
    """Where the Markdown of a page goes."""
    return re.sub(r"\.(?:qmd|Rmd|ipynb)$", ".md", path)
