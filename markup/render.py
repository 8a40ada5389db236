"""From Markdown to HTML that has passed the allow-list.

Code, formulas, diagrams and blocks need markup that authors may not write. Each waits in a
numbered slot while the rest is cleaned, and markup.finishing puts it back.
"""

import os
import re
import time
from hashlib import blake2b
from html import escape
from typing import Any

from markdown_it.token import Token

from markup.allowed import CLEANER, RawHtml
from markup.callouts import callout_class, group_tabs
from markup.code import PLAIN, Look, code_block, read_look
from markup.diagrams import draw
from markup.document import ACTIVITIES, Code, Document, Problem
from markup.emojis import anchor_heading
from markup.labels import label_html, title_tokens
from markup.limits import MAX_DRAWING_SECONDS, Budget
from markup.maths import typeset
from markup.parser import PARSER
from markup.pieces import Piece, Quiz, Slot
from markup.quiz.finding import FENCE, opening_lines
from markup.source import Unreadable

# While a question is rendered, these characters stand for its blanks, in order.
BLANK_MARK = re.compile("[\ufdd0-\ufdef]")


class Renderer:
    """Renders one lesson and the texts of its questions, noting what it meets in `document`."""

    def __init__(self, document: Document, source: str) -> None:
        self.document = document
        self.budget = Budget()
        self.slots: dict[str, Slot] = {}
        # No text can contain its own hash, so no author can name a slot.
        self.secret = blake2b(source.encode(), digest_size=12).hexdigest()
        self.references: dict[str, Any] = {}
        self.raw = RawHtml(self.warn)

    def warn(self, line: int, message: str) -> None:
        self.document.problems.append(Problem(line, message, error=False))

    def render(self, text: str, line: int, *, inline: bool = False, name: str = "") -> str:
        """Clean HTML with slots. `name` keeps a question's footnotes apart from the lesson's."""
        env: dict[str, Any] = {"budget": self.budget, "line": line, "docId": name or None}
        env |= {"quiz_lines": opening_lines(text), "references": self.references, "warn": self.warn}
        self.budget.spend(line, steps=3 + text.count("\n") // 2)
        tokens = (PARSER.parseInline if inline else PARSER.parse)(text, env)
        tokens = group_tabs(tokens, f"tabs{name}")
        self._check_footnotes(env)
        self.raw = RawHtml(self.warn)
        lines = text.split("\n")
        here = line
        for index, token in enumerate(tokens):
            here = line + token.map[0] if token.map else here
            if token.type == "fence":
                _check_closed(token, lines, here)
            if token.type == "heading_open":
                anchor_heading(token, tokens[index + 1])
            if token.type == "alert_open":
                token.attrs["class"] = callout_class(token.info)
                tokens[index + 1 : index + 4] = title_tokens(token.info.lower(), "", "p", 0)
            if token.type == "list_item_open" and "checked" in token.meta:
                _add_box(tokens[index + 2], token.meta.pop("checked"))
            self._prepare(token, here)
            self.budget.spend(here, html=self.raw.open_link)
        return CLEANER.clean(PARSER.renderer.render(tokens, PARSER.options, env))

    def _prepare(self, token: Token, line: int) -> None:
        """Turn a token into one that the stock renderer writes as it should be."""
        match token.type:
            case "inline":
                for child in token.children or []:
                    breaks = 1 if child.type.endswith("break") else child.content.count("\n")
                    self._prepare(child, line)
                    line += breaks
            case "link_open" | "image":
                self.budget.spend(line, html=sum(len(str(v)) for v in token.attrs.values()))
                token.attrs["data-line"] = line
                if "alt" in token.meta:
                    token.children = [Token("text", "", 0, content=token.meta["alt"])]
            case "html_block" | "html_inline":
                # The cleaner's time grows with the square of the tags left open.
                self.budget.spend(line, steps=6 * token.content.count("<"))
                token.content = self.raw.tidy(token.content, line)
            case "th_open" | "td_open" if "style" in token.attrs:
                token.attrs = {"align": str(token.attrs["style"]).removeprefix("text-align:")}
            case "label":
                self._hold(token, Piece(label_html(token.content)))
            case "task_box":
                self._hold(token, Piece(token.content))
            case "code_block":
                self._hold(token, _code(token.content))
            case "fence":
                self._hold(token, self._fence(token, line))
            case "maths":
                self._hold(token, self._formula(token.content, token.markup, line))
            case "quiz" if fault := token.meta["fault"]:
                self.document.problems.append(Problem(line + fault.offset, str(fault)))
                self._hold(token, Piece(""))
            case "quiz":
                self._hold(token, Quiz(token.content, token.info, line))

    def _hold(self, token: Token, slot: Slot) -> None:
        key = f"{self.secret}-{len(self.slots)}"
        self.slots[key] = slot
        token.type, token.content = "html_inline", f'<span data-slot="{key}"></span>'

    def _fence(self, token: Token, line: int) -> Slot:
        info, text = token.info.strip(), token.content
        language = re.split(r"[\s,{}:]", info.lstrip("{. "), maxsplit=1)[0].lower()
        try:
            look = read_look(info)
        except ValueError as error:
            self.warn(line, str(error))
            look = PLAIN
        if look != PLAIN:
            self.budget.spend(line, steps=text.count("\n"))
        if BLANK_MARK.search(text):
            return _code(text, look=look)
        self.document.code.append(Code(info, text, line))
        # In braces, `{exercise}` is another tool's directive, which holds prose.
        if language in ACTIVITIES and not info.startswith("{exercise}"):
            return ACTIVITIES[language](text, line)
        if language == "math":
            return self._formula(text, "$$", line)
        if self.budget.drawing > MAX_DRAWING_SECONDS:
            self.warn(line, "This block is shown as plain text: the lesson takes too long to draw.")
            return _code(text, look=look)
        started = _work_done()
        piece = self._diagram(text, line) if language == "mermaid" else _code(text, language, look)
        self.budget.drawing += _work_done() - started
        self.budget.spend(line, steps=5, html=len(piece.html))
        return piece

    def _diagram(self, text: str, line: int) -> Piece:
        try:
            return Piece(draw(text.rstrip()), code=True)
        except ValueError as error:
            self.warn(line, f"This diagram cannot be drawn, so its source is shown: {error}")
            return _code(text)

    def _formula(self, latex: str, dollars: str, line: int) -> Piece:
        source = f"{dollars}{latex}{dollars}"
        try:
            if not BLANK_MARK.search(latex):
                html = typeset(latex, dollars == "$$")
                self.budget.spend(line, steps=2, html=len(html))
                return Piece(html, latex, code=True)
        except ValueError as error:
            self.warn(line, f"This formula cannot be typeset, so its source is shown: {error}")
        return Piece(f'<span class="maths-source">{escape(source)}</span>', latex, code=True)

    def _check_footnotes(self, env: dict[str, Any]) -> None:
        seen = set()
        for label, line in env.get("notes", []):
            if label in seen:
                self.warn(env["line"] + line, f"This footnote replaces the earlier [^{label}].")
            elif env["footnotes"]["refs"][f":{label}"] < 0:
                message = f"The footnote [^{label}] is not shown, as no text here refers to it."
                self.warn(env["line"] + line, message)
            seen.add(label)


def _work_done() -> float:
    """Processor seconds, with diagrams drawn apart. A clock would count others' work too."""
    times = os.times()
    return time.thread_time() + times.children_user + times.children_system


def _code(text: str, language: str = "", look: Look = PLAIN) -> Piece:
    html = code_block(text.removesuffix("\n"), language, look)
    return Piece(html, f"{look.title}\n{text}\n", code=True)


def _add_box(inline: Token, done: bool) -> None:
    state = 'data-label="ticked" checked' if done else 'data-label="unticked"'
    box = Token("task_box", "", 0, content=f'<input {state} type="checkbox" disabled> ')
    inline.children = [box, *(inline.children or [])]


def _check_closed(fence: Token, lines: list[str], line: int) -> None:
    """An unclosed fence runs on over the questions below it, and would print their keys."""
    if fence.map and opening_lines(fence.content):
        last = FENCE.match(lines[fence.map[1] - 1])
        if not last or not last[1].startswith(fence.markup):
            raise Unreadable(line, f"This code block is never closed. End it with {fence.markup}.")
