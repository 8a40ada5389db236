"""Finding <quiz> blocks. A tag that is almost right is an error, or its key would be printed."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from markup.quiz import QuestionError
from markup.source import Unreadable, line_at

ANY_TAG = re.compile(
    r"<[ ?]?[/\\]? ?quiz(?=[>/?]|\s*$|\s+>|(?:\s++[\w-]++){1,8}\s*+[=>])", re.I | re.M
)
OPENING = re.compile(r"""<quiz(?P<settings>(?: (?:"[^"\n]*"|[^>\n])*+)?)>""")
LONE_TAG = re.compile(r"<(/?)([a-z]{3,7})>\s*", re.I)
FENCE = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}(?!.*`)|~{3,})(.*)")
ITEM_FENCE = re.compile(r"\s*+(?:[-*](?: \[[^\]]{0,12}\])?|\d{1,2}[.)]) +(`{3,}(?!.*`)|~{3,})")
STRAY = (
    "This quiz tag belongs to no question. Start a question with <quiz> on a line of its own and "
    "end it with </quiz>, or put the tag in `backticks` to show it."
)


def mark_code(lines: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it lies in a code fence that an earlier line opened."""
    fence, item_depth = "", -1
    for line in lines:
        depth = len(line) - len(line.lstrip())
        if line.strip() and depth <= item_depth:  # a fence ends with the item that opened it
            fence, item_depth = "", -1
        yield line, bool(fence)
        match = FENCE.match(line)
        if fence:
            if match and match[1].startswith(fence) and not match[2].strip():
                fence, item_depth = "", -1
        elif in_item := ITEM_FENCE.match(line):
            fence, item_depth = in_item[1], depth
        elif match:
            fence = match[1]


def quiz_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Emit the text between the tags, and its first fault."""
    first = line_at(state, start)
    kind = _tag_kind(first)
    if not kind or silent:
        return bool(kind)
    if kind == "close":
        raise Unreadable(state.env["line"] + start, STRAY)
    fault = None
    opening = OPENING.match(first)
    stop, closed = _find_end(state, start, end)
    last = line_at(state, stop - 1).rstrip()
    if not opening:
        fault = QuestionError(f"Write {first[:40].strip()} as <quiz>: in lower case, on one line.")
    elif not closed:
        fault = QuestionError("This <quiz> is never closed. End the question with </quiz>.")
    elif not last.endswith("</quiz>"):
        message = f"Write {last[:40]} as </quiz>, on a line of its own."
        fault = QuestionError(message, stop - 1 - start)

    token = state.push("quiz", "", 0)
    token.map, token.meta["fault"] = [start, stop], fault
    text = state.getLines(start, stop, state.blkIndent, False).strip()
    if opening:
        token.info = opening["settings"]
        token.content = text.removeprefix(opening[0]).removesuffix("</quiz>")
    state.line = stop
    return True


def _find_end(state: StateBlock, start: int, end: int) -> tuple[int, bool]:
    """The line after the block, and whether a closing tag ended it."""
    lines = (" " * state.sCount[number] + line_at(state, number) for number in range(start, end))
    for number, (indented, in_code) in enumerate(mark_code(lines), start):
        line = indented.lstrip(" ")
        if number > start and line and state.sCount[number] < state.blkIndent:
            # The rest of the question lies outside the list item or callout, as if it were prose.
            message = "Indent this whole question, down to </quiz>, as far as its <quiz>."
            raise Unreadable(state.env["line"] + start, message)
        if in_code:
            continue
        if line.rstrip().endswith("</quiz>") or _tag_kind(line) == "close":
            return number + 1, True
        if number > start and _tag_kind(line) == "open":
            return number, False
    return end, False


def _tag_kind(line: str) -> str:
    """Say "open" or "close" if the line starts with a quiz tag, however spelt."""
    if tag := ANY_TAG.match(line):
        return "close" if "/" in tag[0] or "\\" in tag[0] else "open"
    lone = LONE_TAG.fullmatch(line)
    if lone and _resembles_quiz(lone[2].lower()):
        return "close" if lone[1] else "open"
    return "close" if line.strip().lower() == "[/quiz]" else ""


@lru_cache(maxsize=256)
def _resembles_quiz(name: str) -> bool:
    return sorted(name) == sorted("quiz") or SequenceMatcher(None, name, "quiz").ratio() > 0.7


def stray_tag(state: StateInline, silent: bool) -> bool:
    """Refuse a quiz tag in running text. Code spans and comments have been taken before this."""
    if state.src[state.pos] == "<" and ANY_TAG.match(state.src, state.pos):
        raise Unreadable(state.env["inline_line"] + state.src.count("\n", 0, state.pos), STRAY)
    return False


def opening_lines(text: str) -> list[int]:
    return [n for n, line in enumerate(text.split("\n")) if OPENING.match(line.lstrip("> \t"))]


def until_quiz(rule: RuleFuncBlockType) -> RuleFuncBlockType:
    """Stop a block that would run on over a question, as raw HTML and indented code do."""

    def bounded(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        openings = state.env["quiz_lines"]
        after = bisect_right(openings, start)
        if after < len(openings) and not line_at(state, start).startswith(("<!--", "<pre")):
            end = min(end, openings[after])
        return rule(state, start, end, silent)

    return bounded
