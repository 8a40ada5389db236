"""MkDocs, with Material and the PyMdown extensions."""

import re
from collections.abc import Iterator

import yaml

from formats.folders.tree import Tree
from formats.paths import path_of
from formats.tools.attribute_lists import cut_attributes
from formats.tools.editing import New
from formats.tools.navigation import Item, Navigation, folder_at, read_yaml
from formats.tools.page import NOT_RUN, Page
from formats.tools.scanning import Block, Element
from formats.tools.summary import add_summary
from formats.tools.text import Text
from markup.attributes import read_attributes
from markup.yaml_nodes import line_of, listed, mapping, text_of

SCISSORS = r"(?<!-)-++8<-++"
SNIPPET = (
    rf"^[ \t>]*+(;?){SCISSORS}"
    rf"""(?: ++["'](.+)["'] *$| *\n((?:.*\n){{1,100}}?)[ \t>]*+{SCISSORS} *$)"""
)
ICON = r":(?:material|fontawesome|octicons|simple)-[\w-]++:(?:\{[^{}\n]*+\})? ?"
# Icons that say something by themselves, as in a table.
SIGNS = {"check": "✓ ", "close": "✗ ", "xmark": "✗ ", "arrow-right": "→ ", "arrow-left": "← "}
KEYS = r"(?<![\w+])\+\+([\w\"-]++(?:\+[\w\"-]++)*+)\+\+"  # ++ctrl+c++
MARKED = r"(?<![\w=])==(?=[^\s=])([^=\n]++)(?<! )==(?![\w=])"  # ==this==
MACRO = r"(?<!\$)\{\{[^{}\n]++\}\}|\{%(?:[^%]|%(?!\})){1,500}+%\}"


class MkDocs(Page):
    tool = "MkDocs"
    marker = r"(?i:mkdocs\.ya?ml)"

    @staticmethod
    def read_navigation(tree: Tree, marker: str) -> Navigation:
        keys: dict[str, yaml.Node] = {}
        files: list[str] = []
        name: str | None = marker
        while name in tree.sizes and name not in files:
            files.append(name)
            own = read_yaml(tree, name)
            keys = own | keys
            name = path_of(text_of(own.get("INHERIT")), name)
        root = folder_at(text_of(keys.get("docs_dir")) or "docs")
        navigation = Navigation(root, text_of(keys.get("site_name")), marker, files=files)
        navigation.patterns["exclude_docs"] = ["/templates/"]
        for setting in ("exclude_docs", "draft_docs"):
            navigation.add_patterns(setting, listed(keys.get(setting)))
        navigation.add_patterns("exclude_docs", _option(keys.get("plugins"), "exclude", "glob"))
        entries = listed(keys.get("plugins"))
        plugins = {name for entry in entries for name in [text_of(entry), *mapping(entry)]}
        navigation.has_macros = bool(plugins & {"macros", "include-markdown", "markdownextradata"})
        bases = _option(keys.get("markdown_extensions"), "pymdownx.snippets", "base_path")
        navigation.include_bases = [*map(text_of, bases), "", root]
        for node, section, title in _pages(keys.get("nav")):
            if path := path_of(node.value, root):
                navigation.items.append(Item(path, line_of(node), section, title))
        if not any(path.startswith(root) for path in tree.sizes):
            navigation.root = ""
        return add_summary(tree, navigation, closed=False)

    def convert(self, text: Text) -> Text:
        text = self.blocks(self.snippets(text), self.block, nesting="/")
        text = self.html(text)
        if not re.search(r"(?m)^:::+ *$", text.string):  # then such a line is mkdocstrings's
            text = self.sub(text, r"^::: [\w.]++ *$(?:\n[ \t]+.*)*+", lambda _: self.warn(NOT_RUN))
        text = self.sub(text, r"^([ \t]*+)!!!(?= +(?i:solution|answer)\b)", r"\1???")
        text = self.sub(text, ICON, self.icon)
        if self.project.navigation.has_macros:
            text = self.sub(text, MACRO, self.macro)
        text = self.sub(text, r"^\[TOC\] *$|^\*\[[^\]\n]++\]:.*", self.extra)
        text = self.sub(text, r"(?<!`)`#![\w+-]++ ([^`\n]++)`", r"`\1`")
        text = self.sub(text, KEYS, _keys)
        text = self.sub(text, MARKED, r"<mark>\1</mark>")
        text = self.sub(text, r"\^\^(?=\w)([^^\n]++)\^\^", r"<ins>\1</ins>")
        return self.relink(cut_attributes(self, text))

    def snippets(self, text: Text) -> Text:
        def include(found: re.Match[str]) -> New:
            margin = found[0][: len(found[0]) - len(found[0].lstrip(" \t>"))]
            if found[1]:
                return found[0].replace(";", "", 1)
            names = [name.strip(" \t>") for name in (found[2] or found[3]).split("\n")]
            parts = self.join(*(self.snippet(x) for x in names if x and not x.startswith(";")))
            return self.join(margin).edit([(len(margin), len(margin), parts)])

        return self.sub(text, SNIPPET, include, in_code=True)

    def snippet(self, written: str) -> Text | str:
        name, _, part = written.partition(":") if "://" not in written else (written, "", "")
        text = self.read(name, self.project.navigation.include_bases)
        mark = rf"{SCISSORS} +\[ *(?:start|end) *:"
        if text and re.fullmatch(r"(?:\d{0,9}+(?::\d{0,9}+)?,)++", f"{part},") and part:
            text = text.pick_lines(each.partition(":")[::2] for each in part.split(","))
        elif text and part:
            start, end = (rf"\[ *{side} *: *{re.escape(part)} *\]" for side in ("start", "end"))
            if not (text := text.pick_section(start, end)):
                self.warn(f"{name} has no section “{part[:80]}”, so it is not included.")
        if not text:
            return self.missing(name)
        return self.snippets(text.without_lines(mark))

    def block(self, block: Block) -> New:
        if block.is_code:
            return self.listing(block)
        kind, _, title = (part.strip() for part in block.info.partition("|"))
        body = self.sub(block.body, r"\A(?: {4}[\w-]++:.*\n)++", "")  # its options
        body = self.blocks(body, self.block, nesting="/")
        if kind == "tab":
            return self.tab(title, body)
        if kind in ("html", "define") or kind.endswith("caption"):
            return self.apart(body)
        return self.callout("note" if kind == "admonition" else kind, title, body)

    def listing(self, block: Block) -> New:
        attributes = read_attributes(block.info)
        if "exec" in attributes.values:
            self.warn(NOT_RUN)
        body = self.sub(block.body, r"(?<=\(\d\))!$|(?<=\(\d\d\))!$", "", in_code=True)
        if "{" not in block.info and body.string == block.body.string:
            return None
        options = {key: attributes.values.get(key, "") for key in ("title", "linenums", "hl_lines")}
        return self.code(attributes.kind, body, **options)

    def html(self, text: Text) -> Text:
        def opened(element: Element) -> New:
            if "markdown" not in element.values and element.name != "figcaption":
                return None
            return self.loosen(element, self.html(element.body.dedent()))

        return self.elements(text, "div|figure|figcaption|details|center|section|aside|p", opened)

    def icon(self, found: re.Match[str]) -> str:
        signs = (sign for name, sign in SIGNS.items() if re.search(rf"-{name}\b", found[0]))
        return next(signs, "") or self.warn("This icon is left out.")

    def macro(self, found: re.Match[str]) -> New:
        if include := re.match(r"""\{%-? *include(?:-markdown)?\s+["']([^"']+)""", found[0]):
            folders = [self.at.path.rpartition("/")[0], *self.project.navigation.include_bases]
            text = self.read(include[1], folders)
            return self.sub(text, MACRO, self.macro) if text else self.missing(include[1])
        if re.fullmatch(r"\{%-? *(?:end)?raw *-?%\}", found[0]):
            return ""
        self.unknown(f"the macro {' '.join(found[0].split())}", "it is shown as code")
        return f"`{' '.join(found[0].split())}`"

    def extra(self, found: re.Match[str]) -> str:
        """Every lesson has a list of its headings already."""
        return self.unknown("abbreviations") if found[0].startswith("*") else ""


def _keys(found: re.Match[str]) -> str:
    names = found[1].replace('"', "").split("+")
    return "+".join(f"<kbd>{name.replace('-', ' ').title()}</kbd>" for name in names)


def _option(extensions: yaml.Node | None, name: str, option: str) -> list[yaml.Node]:
    settings = (mapping(mapping(each).get(name)) for each in listed(extensions))
    return [value for each in settings for value in listed(each.get(option))]


def _pages(nav: yaml.Node | None) -> Iterator[tuple[yaml.Node, str, str]]:
    """Each page once, with its outermost section and its title."""
    seen, waiting = set(), [(node, "", "") for node in reversed(listed(nav))]
    while waiting:
        node, section, title = waiting.pop()
        if node in seen:
            continue
        seen.add(node)
        if isinstance(node, yaml.ScalarNode):
            yield node, section, title
        elif isinstance(node, yaml.SequenceNode):
            waiting += [(item, section or title, "") for item in reversed(node.value)]
        waiting += [(x, section or title, key) for key, x in reversed(mapping(node).items())]
