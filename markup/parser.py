"""The Markdown dialect: GitHub's, with quizzes, maths, and what documentation tools share.

Rules find in `env` the lesson's `budget` and `warn` function, the `line` of the file on which the
text starts, and the text's `quiz_lines`.
"""

import re
from functools import lru_cache

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

from markup.attributes import heading_attributes, inline_attributes
from markup.callouts import indented_block
from markup.containers import is_opening, shape_containers, stray_fence
from markup.emojis import short_code
from markup.limits import MAX_NESTING, Budget
from markup.maths import block_maths, inline_maths
from markup.quiz.finding import quiz_block, stray_tag, until_quiz
from markup.source import Unreadable, line_at

# Links, footnotes, tags, formulas and emoji are looked at again, or depend on other text.
NEEDS_LESSON = re.compile(r"[\[<$@]|:\S|www\.", re.I)
TOO_DEEP = f"Lists, quotes or brackets are nested more than {MAX_NESTING // 2} deep here."
TOO_WIDE = "This row has more cells than its table, and they are not shown. Write | in text as \\|."


class Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url  # as the author wrote it


def _meter_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    line = state.env["line"] + start
    # Past its own limit the parser would drop the rest without a word.
    if state.level > MAX_NESTING:
        raise Unreadable(line, TOO_DEEP)
    state.env["budget"].spend(line, steps=1)
    return False


def _meter_inline(state: StateInline, silent: bool) -> bool:
    if state.level > MAX_NESTING:
        raise Unreadable(state.env["inline_line"], TOO_DEEP)
    state.env["budget"].spend(state.env["inline_line"], steps=1)
    return False


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """As on GitHub, short rows are padded, which costs, and long ones are cut, which loses text."""
    before = len(state.tokens)
    found = rules_block.table(state, start, end, silent)
    if found and not silent:
        state.env["budget"].spend(state.env["line"] + start, (len(state.tokens) - before) // 3)
        columns = sum(token.type == "th_open" for token in state.tokens[before:])
        for line in range(start + 2, state.line):
            cells = escapedSplit(line_at(state, line).strip().removeprefix("|"))
            if "".join(cells[columns:]).strip():
                state.env["warn"](state.env["line"] + line, TOO_WIDE)
    return found


def _parse_inline(state: StateCore) -> None:
    """As the stock rule, but inline rules can tell which line they are on."""
    for token in state.tokens:
        if token.type == "inline":
            state.env["inline_line"] = state.env["line"] + (token.map[0] if token.map else 0)
            if state.inlineMode or len(token.content) > 2000 or NEEDS_LESSON.search(token.content):
                token.children = state.md.inline.parse(token.content, state.md, state.env, [])
            else:
                html, steps = _render_alone(token.content)
                state.env["budget"].spend(state.env["inline_line"], steps)
                token.children = [Token("rendered", "", 0, content=html)]
        elif token.type == "footnote_reference_open" and token.map:
            state.env.setdefault("notes", []).append((token.meta["label"], token.map[0]))


@lru_cache(maxsize=2048)
def _render_alone(text: str) -> tuple[str, int]:
    """A paragraph's HTML and its cost. From one preview to the next, nearly all are the same."""
    budget = Budget()
    return PARSER.renderInline(text, {"budget": budget, "line": 1}), budget.steps


def _build() -> MarkdownIt:
    options = {"linkify": False, "xhtmlOut": False, "maxNesting": MAX_NESTING + 10}
    md = Parser("gfm-like2", options)
    md.disable("linkify").use(gfm_autolink_plugin).use(footnote_plugin, inline=False)
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    block = md.block.ruler
    block.before("table", "meter", _meter_block, {"alt": interrupts})
    block.before("table", "quiz", quiz_block, {"alt": interrupts})
    block.before("table", "maths", block_maths, {"alt": ["paragraph"]})
    block.before("table", "callout", indented_block, {"alt": interrupts})
    block.at("table", _table, {"alt": ["paragraph", "reference"]})
    block.at("code", until_quiz(rules_block.code))
    block.at("html_block", until_quiz(rules_block.html_block), {"alt": interrupts[:3]})
    container_plugin(md, "colons", validate=is_opening)
    block.before("table", "stray_fence", stray_fence, {"alt": interrupts})
    deflist_plugin(md)
    md.core.ruler.after("block", "containers", shape_containers)
    md.core.ruler.after("block", "heading_attributes", heading_attributes)
    md.inline.ruler.push("attributes", inline_attributes)
    md.core.ruler.at("inline", _parse_inline)
    for kind in "rendered", "emoji":
        md.add_render_rule(kind, lambda _, tokens, index, *rest: tokens[index].content)
    md.inline.ruler.before("text", "meter", _meter_inline)
    md.inline.ruler.before("autolink", "stray_tag", stray_tag)
    md.inline.ruler.before("escape", "maths", inline_maths)
    md.inline.ruler.push("emoji", short_code)
    # Plain text is skipped up to the next character that a rule wants. The stock set includes
    # every "w" and "-", which doubles the time for prose.
    md.inline.terminator_re = re.compile(r"[\n!$&*:<@\[\\\]_`{~]|www\.")
    return md


PARSER = _build()
