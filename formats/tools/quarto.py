"""Quarto books and websites."""

import re
from functools import cached_property
from posixpath import basename, dirname

import yaml

from formats.folders.tree import Tree
from formats.tools.attribute_lists import LIST, WORDS
from formats.tools.editing import New
from formats.tools.navigation import (
    PAGE_SUFFIXES,
    Item,
    Navigation,
    folder_at,
    read_front_keys,
    read_yaml,
)
from formats.tools.pandoc import Pandoc
from formats.tools.project import lesson_path
from formats.tools.text import Text
from markup.attributes import Attributes, read_attributes
from markup.yaml_nodes import listed, mapping, text_of

SHORTCODE = r"(?<!\{)\{\{< *([\w-]++)((?:[^>\n]|>(?!\})){0,500}+)>\}\}"
KEY = r"\w(?:[\w:.-]*\w)?"
CITATIONS = rf"\[((?:[^\[\]@]{{0,80}}(?<!\w)@{KEY}){{1,20}}+[^\[\]@]{{0,80}})\](?![(\[])"
HIDDEN = "Quarto does not show this on its site, so it is left out."
CONDITIONAL = {"content-visible", "content-hidden", "hidden"}
KINDS = {
    **{"fig": "Figure", "tbl": "Table", "eq": "Equation", "lst": "Listing", "thm": "Theorem"},
    **{"lem": "Lemma", "cor": "Corollary", "prp": "Proposition", "def": "Definition"},
    **{"exm": "Example", "exr": "Exercise", "sol": "Solution", "sec": ""},
}


class Quarto(Pandoc):
    tool = "Quarto"
    marker = r"(?:.*/)?_quarto\.ya?ml"
    refers = True

    @staticmethod
    def read_navigation(tree: Tree, marker: str) -> Navigation:
        keys = read_yaml(tree, marker)
        site = mapping(keys.get("book") or keys.get("website"))
        root, title = folder_at(dirname(marker)), text_of(site.get("title"))
        navigation = Navigation(root, title, marker, files=[marker], closed="book" in keys)
        built = text_of(mapping(keys.get("project")).get("output-dir")).strip("./") or "_site"
        navigation.patterns["exclude_docs"] = ["_*/", "_*md", "_*.ipynb", f"/{re.escape(built)}/"]
        navigation.add_contents(tree, site.get("chapters"))
        navigation.add_contents(tree, site.get("appendices"), "Appendices")
        for sidebar in listed(site.get("sidebar")):
            contents = mapping(sidebar).get("contents")
            navigation.add_contents(tree, None if text_of(contents) == "auto" else contents)
        for side in ("left", "right"):
            navigation.add_contents(tree, mapping(site.get("navbar")).get(side))
        homes = [x for x in (f"{root}index.qmd", f"{root}index.md") if x in tree.sizes]
        if "website" in keys and homes and navigation.items:
            others = [item for item in navigation.items if item.path != homes[0]]
            own = [item for item in navigation.items if item.path == homes[0]]
            navigation.items = [*(own[:1] or [Item(homes[0], 0)]), *others]
        _hide_unbuilt(tree, navigation, listed(mapping(keys.get("project")).get("render")))
        for draft in map(text_of, listed(site.get("drafts"))):
            navigation.hidden[root + draft.lstrip("/")] = f"{marker} calls it a draft"
        return navigation

    def convert(self, text: Text) -> Text:
        text = self.sub(self.includes(text), SHORTCODE, self.shortcode)
        text = self.sub(text, rf"(?<![\]\\!])\[({WORDS})\]({LIST})", self.span)
        text = self.sub(text, r"(\$\$[^$]++\$\$) *\{#(eq-[\w-]++)\}", self.equation)
        text = super().convert(text)
        text = self.sub(text, CITATIONS, self.bracketed)
        text = self.sub(text, rf"(?<![\w/\[])@({KEY})", self.mention)
        if not self.cited:
            return text
        return self.join(text, self.apart("## References", self.references()))

    @cached_property
    def chunk_defaults(self) -> dict[str, str]:
        source = self.project.tree.read(self.path).decode(errors="replace")
        shared = self.project.setting(basename(self.project.navigation.source), "execute")
        stated = mapping(shared) | mapping(read_front_keys(source).get("execute"))
        return {key: text_of(value) for key, value in stated.items()}

    def includes(self, text: Text) -> Text:
        def include(found: re.Match[str]) -> New:
            if found[1] != "include":
                return None
            name = found[2].strip(" \"'")
            # Quarto reads every path from the page, also one in an included file.
            folders = None if name.startswith("/") else [dirname(self.path), dirname(self.at.path)]
            file = self.read(name, folders)
            return self.includes(file.body()) if file else self.missing(name)

        return self.sub(text, SHORTCODE, include, in_code=True)

    def shortcode(self, found: re.Match[str]) -> str:
        name, first = found[1], "".join(found[2].split()[:1]).strip("\"'")
        if name == "video":
            return self.image(first, read_attributes(found[2]).values.get("title", "Video"), {})
        if name == "kbd":
            return f"<kbd>{first}</kbd>"
        if name == "var":
            value = text_of(self.project.setting("_variables.yml", *first.split(".")))
            return value or self.unknown(f"the variable {first}")
        return "" if name in ("pagebreak", "fa", "bi") else self.unknown(f"the shortcode {name}")

    def div(self, attributes: Attributes, body: Text) -> New:
        classes, values = attributes
        name = values.get("id", "")
        prefix = name.partition("-")[0]
        if callouts := [each for each in classes if each.startswith("callout")]:
            kind = callouts[0].partition("-")[2] or "note"
            title, body = self.titled(body, kind.capitalize())
            kind = "details" if values.get("collapse") == "true" else kind
            box = self.callout(kind, values.get("title", title), body)
            return self.apart(self.anchor(self.label(name, title)), box)
        if "panel-tabset" in classes:
            return self.tabs(body)
        if {*CONDITIONAL, "notes"} & set(classes):
            return self.apart(self.divs(body)) if _is_shown(classes, values) else self.warn(HIDDEN)
        if prefix in ("fig", "tbl", "lst"):
            body = self.divs(body).trim()
            last = body.string.rfind("\n\n") + 1
            label = self.label(name, body.string[last:], KINDS[prefix])
            return self.figure(label, body.part(0, last), body.part(last).trim())
        if KINDS.get(prefix):
            title, body = self.titled(body, "")
            label = self.label(name, title, KINDS[prefix])
            kind = "details" if prefix == "sol" else "note"
            box = self.callout(kind, ": ".join(filter(None, [label.number, title])), body)
            return self.apart(self.anchor(label), box)
        return super().div(attributes, body)

    def span(self, found: re.Match[str]) -> New:
        classes, values = read_attributes(found[2])
        if CONDITIONAL & set(classes) and not _is_shown(classes, values):
            return self.warn(HIDDEN)
        return None

    def bracketed(self, found: re.Match[str]) -> New:
        inner = self.sub(self.join(found[1]), rf"-?@({KEY})", self.mention).string
        if inner == found[1]:
            return None
        return inner if "](" in inner else f"({inner})"

    def mention(self, found: re.Match[str]) -> New:
        is_reference = found[1].lower().partition("-")[0] in KINDS  # even if nothing has the label
        return self.refer(found[1]) if is_reference else super().mention(found)


def _hide_unbuilt(tree: Tree, navigation: Navigation, targets: list[yaml.Node]) -> None:
    """`render` names the pages to build, and after a "!" those to leave out."""
    pages = {path for path in tree.sizes if path.endswith(PAGE_SUFFIXES)}
    wanted: set[str] = set()
    refused: set[str] = set()
    for node in targets:
        name = text_of(node).removeprefix("!").removeprefix("./")
        # Only a name with a wildcard is looked for in every folder.
        pattern = name if name.startswith(("*", "/")) else f"/{name}"
        target = Navigation(navigation.root, source=navigation.source)
        target.add_patterns("render", [yaml.ScalarNode(node.tag, pattern, node.start_mark)])
        found = refused if text_of(node).startswith("!") else wanted
        found.update(target.matching("render", pages))
    only_refuses = all(text_of(node).startswith("!") for node in targets)
    built = {lesson_path(path) for path in (pages if only_refuses else wanted) - refused}
    for path in set(map(lesson_path, pages)) - built:
        navigation.hidden[path] = f"{navigation.source} does not render it"


def _is_shown(classes: list[str], values: dict[str, str]) -> bool:
    """As for HTML, with no profile or other setting switched on."""
    holds = all(
        value.startswith("html") == key.startswith("when-")
        for key, value in values.items()
        if key.startswith(("when-", "unless-"))
    )
    return holds if "content-visible" in classes else "content-hidden" in classes and not holds
