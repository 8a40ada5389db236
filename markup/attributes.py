"""Attribute lists, as in `{#id .class width=300 alt='A pot'}`.

The plugin for these reads Djot's dialect, which has neither single quotes nor `width=80%`.
"""

import re
from typing import NamedTuple

from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline

ONE = r"""[#.][\w:.-]++|[\w-]++=(?:"(?:\\.|[^"\\])*+"|'[^']*+'|[^\s"'{}]++)"""
LIST = rf"\{{:?\s*+(?:(?:{ONE})\s*+){{1,20}}\}}"
AFTER_ELEMENT = re.compile(LIST)
# `## The set {a=1}` is a title, so a heading's list has to start with an id or a class.
AFTER_HEADING = re.compile(rf"(?=\{{:?\s*+[#.]){LIST}$")
# What each element takes, under the name that the allow-list knows. The rest is for other tools.
KEPT = {
    "image": {name: name for name in ("id", "width", "height", "align", "title")}
    | {"captions": "data-captions"},
    "link_open": {"id": "id", "title": "title"},
}
ATTRIBUTE = re.compile(
    r"""(?<![\w.#-])(?P<name>[.#]?[\w:.-]++)"""
    r"""(?: ?= ?(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'|((?:[^\s,}"']|,(?=\d))++)))?""",
    re.S,
)


class Attributes(NamedTuple):
    words: list[str]  # classes, and words that stand alone
    values: dict[str, str]  # by their names in lower case, with "id" for the #id

    @property
    def kind(self) -> str:
        """The first word, such as a listing's language."""
        return self.words[0] if self.words else ""


def read_attributes(written: str) -> Attributes:
    """Whatever in a text looks like an attribute, as any of the tools would write one."""
    words, values = [], {}
    for found in ATTRIBUTE.finditer(written):
        name, *spellings = found.groups()
        value = next((each for each in spellings if each is not None), None)
        if value is not None:
            values[name.lower()] = " ".join(value.replace('\\"', '"').split())
        elif name.startswith("#"):
            values.setdefault("id", name[1:])
        else:
            words.append(name.lstrip("."))
    return Attributes(words, values)


def inline_attributes(state: StateInline, silent: bool) -> bool:
    """A list directly after an image or a link."""
    if state.src[state.pos] != "{" or state.pending or not state.tokens:
        return False
    match = AFTER_ELEMENT.match(state.src, state.pos, state.posMax)
    if not match or state.tokens[-1].type not in ("image", "link_close"):
        return False
    if not silent:
        wanted = "image" if state.tokens[-1].type == "image" else "link_open"
        element = next(token for token in reversed(state.tokens) if token.type == wanted)
        found = read_attributes(match[0]).values
        element.attrs |= {KEPT[wanted][name]: found[name] for name in found.keys() & KEPT[wanted]}
        element.attrs = dict(sorted(element.attrs.items()))
        if wanted == "image" and (alt := found.get("alt", found.get("fig-alt"))):
            element.meta["alt"] = alt
    state.pos = match.end()
    return True


def heading_attributes(state: StateCore) -> None:
    for opening, inline in zip(state.tokens, state.tokens[1:], strict=False):
        if opening.type == "heading_open" and inline.content.endswith("}"):
            start = inline.content.rfind("{")
            plain = start > 0 and inline.content[start - 1] != "\\"
            if plain and (match := AFTER_HEADING.match(inline.content, start)):
                inline.content = inline.content[:start].rstrip()
                if name := read_attributes(match[0]).values.get("id"):
                    opening.attrs["id"] = name
