"""Finding fences, tags and prose in Markdown. What stands in code or a comment is passed over."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from formats.tools.text import MARGIN, Text

FENCE = re.compile(rf"^({MARGIN.pattern})(`{{3,}}+(?!.*`)|~{{3,}}+|:{{3,}}+|/{{3,}}+)(.*)", re.M)
LITERAL = (
    r"\\[`$<@\[]|(?P<ticks>`++)(?:[^`\n]++|\n(?![ \t]*+\n)|`++){0,40}?(?P=ticks)(?!`)|`++"
    r"|<!--(?s:.*?)(?:-->|\Z)|\$\$[^$]*+\$\$|\$[^\s$][^$\n]*+(?<!\s)\$(?!\d)"
)
STRING = r"""(?:"(?:[^"\\\n]|\\(?s:.))*+"|'(?:[^'\\\n]|\\(?s:.))*+'|`(?:[^`\\]|\\(?s:.))*+`)"""
IN_TAG = re.compile(r""""[^"]*+"|'[^']*+'|[{>]|(?<![\w:-])(?P<name>[\w:-]++)""")
IN_BRACES = re.compile(rf"{STRING}|[{{}}]")
NO_DISPLAY = re.compile(r"""display\s*:\s*["']?none""")


@dataclass
class Block:
    """What stands between two fences. `start` is where the opening `marker` is."""

    start: int
    end: int
    marker: str
    info: str
    body: Text
    closed: bool

    @property
    def is_code(self) -> bool:
        return self.marker[0] in "`~"


@dataclass
class Element:
    """A tag with all that it holds. A value that was written in braces keeps them."""

    start: int
    end: int
    name: str
    values: dict[str, str]
    body: Text
    closed: bool

    @property
    def is_hidden(self) -> bool:
        says_hidden = self.values.get("hidden") not in (None, "{false}")
        return says_hidden or bool(NO_DISPLAY.search(self.values.get("style", "")))


def find_blocks(text: Text, nesting: str = "") -> Iterator[Block]:
    """The outermost code blocks, and blocks whose fences are made of the `nesting` character."""
    opened: list[re.Match[str]] = []
    for fence in FENCE.finditer(text.string):
        margin, marker, info = fence[1], fence[2], fence[3].strip()
        if opened and opened[-1][2][0] in "`~":
            deeper = len(margin.expandtabs(4)) - len(opened[-1][1].expandtabs(4))
            if info or not marker.startswith(opened[-1][2]) or deeper > 3 or margin.strip(" \t>"):
                continue
        elif marker[0] in "`~" or (marker[0] == nesting and info):
            opened.append(fence)
            continue
        elif marker[0] != nesting or not opened:
            continue
        opening = opened.pop()
        if not opened:
            yield _block(text, opening, fence)
    if opened:
        yield _block(text, opened[0], None)


def _block(text: Text, opening: re.Match[str], closing: re.Match[str] | None) -> Block:
    end = closing.end() if closing else len(text.string)
    body = text.part(min(opening.end() + 1, end), closing.start() - 1 if closing else end)
    if margin := opening[1]:
        marks = " \t>" if ">" in margin else " \t"
        body = Text(re.sub(rf"(?m)^[{marks}]{{1,{len(margin)}}}", "", body.string), body.places)
    return Block(opening.start(2), end, opening[2], opening[3].strip(), body, bool(closing))


def find_in_prose(text: Text, pattern: str) -> Iterator[re.Match[str]]:
    """In `pattern`, ^ and $ stand for the ends of a line."""
    start = 0
    ends = [(block.start, block.end) for block in find_blocks(text)]
    for end, following in [*ends, (len(text.string), 0)]:
        for found in _or_literal(pattern).finditer(text.string, start, end):
            if found["literal"] is None:
                yield found
        start = following


@cache
def _or_literal(pattern: str) -> re.Pattern[str]:
    return re.compile(f"(?:{pattern})|(?P<literal>{LITERAL})", re.M)


def find_elements(text: Text, names: str) -> Iterator[Element]:
    """The outermost elements with one of these `names`. One that is never closed holds nothing."""
    found: list[Element] = []
    opened: list[int] = []
    inner: dict[int, int] = {}  # where the body of each closed element ends, by its start
    waiting: Counter[str] = Counter()
    position = 0
    for tag in find_in_prose(text, rf"<(?:({names})(?=[\s/>])|/({names})\s*+>)"):
        if tag.start() < position:
            continue
        if tag[1]:
            values, position = _read_tag(text.string, tag.end())
            closed = text.string[position - 2] == "/"
            found.append(Element(tag.start(), position, tag[1], values, text.part(0, 0), closed))
            if not closed:
                opened.append(len(found) - 1)
                waiting[tag[1]] += 1
        while tag[2] and waiting[tag[2]]:
            element = found[index := opened.pop()]
            waiting[element.name] -= 1
            if element.name == tag[2]:
                del found[index + 1 :]
                inner[element.start] = tag.start()
                position = tag.end()
                break
    for element in found:
        if element.start in inner:
            element.closed = True
            element.body = text.part(element.end, inner[element.start])
            element.end = text.string.index(">", inner[element.start]) + 1
        yield element


def _read_tag(string: str, position: int) -> tuple[dict[str, str], int]:
    """A tag's attributes, and where it ends."""
    values: dict[str, str] = {}
    name = ""
    while found := IN_TAG.search(string, position):
        position = found.end()
        if found[0] == ">":
            return values, position
        if found[0] == "{":
            position = end_of_braces(string, found.start())
            values[name] = string[found.start() : position]
        elif not found["name"]:
            values[name] = found[0][1:-1]
        elif string[found.start() - 1] == "=":
            values[name] = found[0]
        else:
            values[name := found[0]] = ""
    return values, len(string)


def end_of_braces(string: str, start: int) -> int:
    depth = 0
    for found in IN_BRACES.finditer(string, start):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if not depth:
            return found.end()
    return len(string)
