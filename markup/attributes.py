"""Attribute lists, as in `{#id .class width=300 alt='A pot'}`.

The plugin for these reads Djot's dialect, which has neither single quotes nor `width=80%`.
"""

import re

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


def read_attributes(text: str) -> dict[str, str]:
    """Whatever in the text looks like an attribute. Of several classes, the first counts."""
    found: dict[str, str] = {}
    for each in re.findall(ONE, text):
        if each[0] in "#.":
            found.setdefault("id" if each[0] == "#" else "class", each[1:])
        else:
            name, _, value = each.partition("=")
            quoted = value[0] in "\"'"
            found[name.lower()] = value[1:-1].replace('\\"', '"') if quoted else value
    return found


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
        found = read_attributes(match[0])
        element.attrs |= {KEPT[wanted][name]: found[name] for name in found.keys() & KEPT[wanted]}
        element.attrs = dict(sorted(element.attrs.items()))
        if wanted == "image" and (alt := found.get("alt", found.get("fig-alt"))):
            element.meta["alt"] = " ".join(alt.split())
    state.pos = match.end()
    return True


def heading_attributes(state: StateCore) -> None:
    for opening, inline in zip(state.tokens, state.tokens[1:], strict=False):
        if opening.type == "heading_open" and inline.content.endswith("}"):
            start = inline.content.rfind("{")
            plain = start > 0 and inline.content[start - 1] != "\\"
            if plain and (match := AFTER_HEADING.match(inline.content, start)):
                inline.content = inline.content[:start].rstrip()
                if name := read_attributes(match[0]).get("id"):
                    opening.attrs["id"] = name
