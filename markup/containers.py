"""Colon fences: `::: note`, `::: solution` and `::: figure`, however a tool spells them."""

import re
from typing import NamedTuple

from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from markup.attributes import LIST, Attributes, read_attributes
from markup.callouts import callout_class
from markup.labels import title_tokens
from markup.source import line_at

OPENING = re.compile(rf"(?P<attributes>{LIST})|\{{?(?P<kind>[^\W\d][\w-]*+)\}}?(?P<title>.*)")
FOLDS = {"details", "solution", "answer", "spoiler", "dropdown", "toggle"}
FOR_STAFF = re.compile(
    r"(?:instructor|teacher)s?(?:[-_]?(?:notes?|only))?|speakers?[-_]?(?:notes?|only)", re.I
)
LEFT_OUT = "This note for instructors is left out. It stays in the lesson's source."
UNCLOSED = "This ::: block is never closed. A block that holds another needs more colons than it."
STRAY = "This ::: closes nothing. A block that holds another needs more colons than it."


class Opening(NamedTuple):
    kind: str
    title: str
    attributes: Attributes


def is_for_staff(*names: str) -> bool:
    """Say whether a block of this kind, or with these classes, is not for learners."""
    return any(map(FOR_STAFF.fullmatch, names))


def read_opening(text: str) -> Opening | None:
    match = OPENING.fullmatch(text.strip().removesuffix(":::").rstrip(": "))
    if not match:
        return None
    attributes = read_attributes(match["attributes"] or "")
    kind = (match["kind"] or attributes.kind).lower().removeprefix("callout-")
    title = (match["title"] or "").strip() or attributes.values.get("title", "")
    if match["title"] and match["title"][0] == "[" and title[-1] == "]":
        title = title[1:-1]
    return Opening(kind, title, attributes)


def is_opening(text: str, markup: str) -> bool:
    return read_opening(text) is not None


def stray_fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    line = line_at(state, start).rstrip()
    if len(line) < 3 or line.strip(":") or state.is_code_block(start):
        return False
    if not silent:
        state.env["warn"](state.env["line"] + start, STRAY)
        state.line = start + 1
    return True


def shape_containers(state: StateCore) -> None:
    """Turn the plugin's plain containers into callouts, folds and figures."""
    tokens: list[Token] = []
    starts: list[int] = []
    for token in state.tokens:
        if token.type == "container_colons_open":
            starts.append(len(tokens))
            tokens += _open(token)
        elif token.type == "container_colons_close":
            start = starts.pop()
            opening = tokens[start]
            if opening.map and not token.markup.startswith(opening.markup):
                state.env["warn"](state.env["line"] + opening.map[0], UNCLOSED)
            if opening.meta["for_staff"] and opening.map:
                state.env["warn"](state.env["line"] + opening.map[0], LEFT_OUT)
                del tokens[start:]
                continue
            if opening.tag == "figure":
                _make_caption(tokens, start)
            tokens.append(Token("container_close", opening.tag, -1, block=True))
        else:
            tokens.append(token)
    state.tokens = tokens


def _open(token: Token) -> list[Token]:
    opening = read_opening(token.info)
    assert opening
    token.type = "container_open"
    token.meta["for_staff"] = is_for_staff(opening.kind, *opening.attributes.words)
    if name := opening.attributes.values.get("id"):
        token.attrs["id"] = name
    if opening.kind == "figure":
        token.tag = "figure"
    if opening.kind in ("", "figure"):
        return [token]
    token.attrs["class"] = callout_class(opening.kind)
    folds = opening.kind in FOLDS or opening.attributes.values.get("collapse") == "true"
    token.tag, title_tag = ("details", "summary") if folds else ("div", "p")
    line = token.map[0] if token.map else 0
    return [token, *title_tokens(opening.kind, opening.title, title_tag, line)]


def _make_caption(tokens: list[Token], start: int) -> None:
    """A figure's last paragraph is its caption, if something stands above it."""
    if tokens[-1].type == "paragraph_close" and len(tokens) - start > 4:
        for token in tokens[-3], tokens[-1]:
            token.tag, token.hidden = "figcaption", False
