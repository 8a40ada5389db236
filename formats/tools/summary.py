"""The SUMMARY.md that gives the order in mdBook, GitBook and some MkDocs sites."""

import re
from itertools import pairwise

from formats.folders.findings import read_text
from formats.folders.tree import Tree
from formats.paths import path_of
from formats.tools.navigation import Item, Navigation

PART = re.compile(r"#{1,3}[ \t]+(.*)")
CHAPTER = re.compile(
    r"([ \t]*+)(?:(?:[-*+]|\d+\.)[ \t]++)?\[(.{0,300}?)\]"
    r"\((?:<([^>]*)>|([^\"]*?)(?: \".*\")?)\)\s*$"
)


def add_summary(tree: Tree, navigation: Navigation, closed: bool = True) -> Navigation:
    """Take the order from a SUMMARY.md, if there is one and the navigation has none yet."""
    places = [navigation.root] if navigation.files else ["", "src/"]
    summary = tree.find(*(f"{place}SUMMARY.md" for place in places))
    if not summary or navigation.items:
        return navigation
    text = read_text(summary, tree.read(summary))
    items = _read_summary(summary, text)
    # A lesson may be called summary.md, and may well link to other lessons.
    lines = [line for line in text.split("\n") if line.strip(" -") and not PART.match(line)]
    if (summary.endswith("SUMMARY.md") or len(items) == len(lines)) and (items or navigation.files):
        navigation.source, navigation.items, navigation.closed = summary, items, closed
        navigation.root = summary[: -len("SUMMARY.md")]
        navigation.files.append(summary)
    return navigation


def _read_summary(path: str, text: str) -> list[Item]:
    """Headings name the modules. Without any, so does each chapter that has subchapters."""
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda found: "\n" * found[0].count("\n"), text)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if lines and lines[0][1].startswith("# "):
        del lines[0]  # the summary's own title
    has_parts = any(PART.match(line) for _, line in lines)
    chapters = {number: found for number, line in lines if (found := CHAPTER.match(line[:1000]))}
    indents = {number: len(found[1].expandtabs(4)) for number, found in chapters.items()}
    top = min(indents.values(), default=0)
    parents = {number for number, following in pairwise(indents) if indents[following] > top}
    items, section = [], ""
    for number, line in lines:
        if part := PART.match(line):
            section = part[1].strip()
        elif line.startswith("---"):
            section = ""
        elif found := chapters.get(number):
            if indents[number] == top and not has_parts:
                section = found[2] if number in parents else ""
            if target := path_of(found[3] or found[4] or "", path):
                items.append(Item(target, number, section, found[2]))
    return items
