"""Docusaurus: its sidebars, and what it adds to MDX."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename, dirname, splitext
from typing import Any

import yaml

from formats.folders.findings import read_text
from formats.folders.layout import folders_above
from formats.folders.names import NUMBER, is_markdown, natural_key, title_from
from formats.folders.tree import Tree
from formats.tools.editing import New
from formats.tools.javascript import read_literal
from formats.tools.mdx import Mdx
from formats.tools.navigation import Item, Navigation, folder_at, read_front_keys, read_yaml
from formats.tools.scanning import Block
from formats.tools.text import Text
from markup.attributes import read_attributes
from markup.yaml_nodes import text_of

MAGIC = re.compile(r"\s*(?://|#|/\*|\{/\*|<!--|--|%) *highlight-(next-line|start|end)\b")


class Docusaurus(Mdx):
    tool = "Docusaurus"
    marker = r"(?:.*/)?docusaurus\.config\.[cm]?[jt]s"
    own_keys = ("id",)  # unique only within a folder

    @staticmethod
    def read_navigation(tree: Tree, marker: str) -> Navigation:
        config, home = read_text(marker, tree.read(marker)), folder_at(dirname(marker))
        folder = re.search(r"""\bdocs: *\{[^{}]{0,2000}?\bpath: *["']([^"']+)""", config)
        title = re.search(r"\btitle: *(.+)", config)
        root = folder_at(home, folder[1] if folder else "docs")
        navigation = Navigation(root, str(read_literal(title[1]) or "") if title else "", marker)
        navigation.files, navigation.bases = [marker], [f"{home}static", home]
        navigation.patterns["exclude_docs"] = ["_*.md", "_*.mdx", "**/_*/**/*.md*", "_category_.*"]
        docs = _Docs(tree, navigation)
        sidebars = None
        if path := tree.find(*(f"{home}sidebars.{suffix}" for suffix in ("js", "ts", "json"))):
            navigation.source = path
            source = read_text(path, tree.read(path))
            start = re.search(
                r"(?m)(?:\A\s*|^(?:const|module|export)\b[^\n{]*?(?:=|default) *)(?=\{)", source
            )
            sidebars = read_literal(source[start.end() :]) if start else None
            if sidebars is None:
                navigation.notes.append("Only code could give this order, so the folders give it.")
        navigation.items += docs.listed(list(sidebars.values())) if sidebars else docs.below(root)
        for path, keys in docs.fronts.items():
            if text_of(keys.get("unlisted")) == "true":
                navigation.hidden[path] = "it is marked as unlisted"
        return navigation

    def address(self, name: str) -> str:
        return name.removeprefix("@site").removeprefix("pathname://")

    def read(self, name: str, folders: list[str] | None = None) -> Text | None:
        return super().read(name, self.project.navigation.bases if name[:1] == "/" else folders)

    def target(self, written: str) -> str:
        return super().target(self.address(written))

    def block(self, block: Block) -> New:
        if not block.is_code:
            return super().block(block)
        if block.info == "mdx-code-block":
            return self.apart(block.body)
        ranges = re.search(r"\{([\d, -]+)\}", block.info)
        marked = ranges[1].replace(",", " ").split() if ranges else []
        lines: list[Text] = []
        mode = ""
        for line in block.body.lines():
            if magic := MAGIC.match(line.string):
                mode = magic[1]
                continue
            lines.append(line)
            if mode in ("start", "next-line"):
                marked.append(str(len(lines)))
            mode = mode if mode == "start" else ""
        attributes = read_attributes(re.sub(r"\{[\d, -]+\}", " ", block.info))
        words, values = attributes
        first = values.get("showlinenumbers") or ("1" if "showLineNumbers" in words else "")
        if not marked and not first:
            return None
        options = {"linenums": first, "hl_lines": " ".join(marked)}
        title = values.get("title", "")
        return self.code(attributes.kind, self.join(*lines), title=title, **options)


class _Docs:
    """The pages, in the order of a written sidebar or of their folders."""

    def __init__(self, tree: Tree, navigation: Navigation) -> None:
        self.tree, self.root = tree, navigation.root
        pages = {x for x in tree.sizes if is_markdown(x) and x.startswith(self.root)}
        pages -= navigation.matching("exclude_docs", pages)
        self.fronts = {x: read_front_keys(tree.read(x).decode(errors="replace")) for x in pages}
        self.ids = {}
        self.inside: dict[str, set[str]] = defaultdict(set)  # each folder's pages and folders
        for path, keys in self.fronts.items():
            parts = [NUMBER.sub("", x) for x in splitext(path[len(self.root) :])[0].split("/")]
            self.ids["/".join([*parts[:-1], text_of(keys.get("id")) or parts[-1]])] = path
            above = [folder_at(name or ".") for name in folders_above(path)]
            for name, folder in zip([path, *above], above, strict=False):
                self.inside[folder].add(name)

    def listed(self, entry: Any, section: str = "") -> Iterator[Item]:
        if isinstance(entry, str):
            yield Item(self.ids.get(entry, f"{self.root}{entry}.md"), 0, section)
        elif isinstance(entry, list):
            for each in entry:
                yield from self.listed(each, section)
        elif isinstance(entry, dict) and entry.get("type") == "autogenerated":
            yield from self.below(folder_at(self.root, str(entry.get("dirName"))), section)
        elif isinstance(entry, dict) and ("type" in entry or "items" in entry):
            section = section or (str(entry.get("label", "")) if "items" in entry else "")
            yield from self.listed([entry.get(key) for key in ("id", "link", "items")], section)
        elif isinstance(entry, dict):
            for label, entries in entry.items():
                yield from self.listed(entries, section or label)

    def below(self, folder: str, section: str = "") -> Iterator[Item]:
        names = self.inside.pop(folder, set())
        for path in sorted(names, key=lambda x: (self.position(x, folder), natural_key(x), x)):
            if path in self.fronts:
                yield Item(path, 0, section, text_of(self.fronts[path].get("sidebar_label")))
                continue
            alone = self.inside[path] == {self.index(path)}
            label = text_of(self.category(path).get("label")) or title_from(basename(path[:-1]))
            is_page = alone and not self.category(path)
            yield from self.below(path, section or ("" if is_page else label))

    def category(self, folder: str) -> dict[str, yaml.Node]:
        names = (f"{folder}_category_.{suffix}" for suffix in ("json", "yml", "yaml"))
        return read_yaml(self.tree, next((name for name in names if name in self.tree.sizes), ""))

    def index(self, folder: str) -> str:
        stems = ("index", "README", "readme", basename(folder[:-1]))
        names = (f"{folder}{stem}{suffix}" for stem in stems for suffix in (".md", ".mdx"))
        return next((name for name in names if name in self.fronts), "")

    def position(self, path: str, folder: str) -> float:
        if folder != self.root and path == self.index(folder):
            return -math.inf
        keys = self.fronts.get(path) or self.fronts.get(self.index(path), {})
        stated = text_of(self.category(path).get("position") or keys.get("sidebar_position"))
        prefix = re.match(r"\d{1,9}(?=[ ._-])", path[len(folder) :])
        number = re.match(r"-?\d{1,9}(?:\.\d+)?", stated) or prefix
        return float(number[0]) if number else math.inf
