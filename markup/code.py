"""Syntax highlighting. The colours are in static/parley.css."""

import re
import time
from functools import lru_cache
from html import escape
from itertools import groupby
from typing import NamedTuple

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Token, _TokenType
from pygments.util import ClassNotFound

from markup.attributes import read_attributes

# Some lexers take quadratic time over a line or a block, and such text is rarely for reading.
LONGEST_LINE = 1_000
LONGEST_BLOCK = 30_000
SECONDS_PER_BLOCK = 0.5

ALIASES = {"jsonc": "json", "jsonl": "json", "yml": "yaml", "mdx": "markdown", "env": "bash"}
# A few kinds, with Pygments' own short names, keep pages small. Other text needs no span.
CLASSES = {
    Token.Comment: "c",
    Token.Keyword: "k",
    Token.Keyword.Constant: "kc",
    Token.Operator.Word: "k",
    Token.String: "s",
    Token.Number: "m",
    Token.Name.Tag: "nt",
    Token.Name.Attribute: "nt",
    Token.Name.Builtin: "nb",
    Token.Name.Variable: "nb",
    Token.Name.Class: "nf",
    Token.Name.Decorator: "nf",
    Token.Name.Function: "nf",
    Token.Generic.Deleted: "gd",
    Token.Generic.Inserted: "gi",
    Token.Generic.Heading: "nt",
    Token.Generic.Subheading: "nt",
    Token.Generic.Prompt: "c",
}


class Look(NamedTuple):
    title: str = ""
    first_number: int | None = None
    marked: tuple[range, ...] = ()  # the block's own lines, from 1


PLAIN = Look()


def read_look(info: str) -> Look:
    """Read what follows a fence, such as `python title="a.py" linenums="1" hl_lines="2 4-5"`."""
    found = read_attributes(info).values
    first, spans = found.get("linenums"), found.get("hl_lines", "").replace(",", " ").split()
    start = re.match(r"[0-9]{1,6}\b", first or "")
    if first is not None and not start:
        raise ValueError('`linenums` is the number of the first line, as in linenums="1".')
    ends = [re.fullmatch("([0-9]{1,6})(?:-([0-9]{1,6}))?", span) for span in spans]
    if not all(ends) or len(ends) > 100:
        raise ValueError('`hl_lines` names up to 100 lines and ranges, as in hl_lines="2 4-5".')
    marked = tuple(range(int(each[1]), int(each[2] or each[1]) + 1) for each in ends if each)
    return Look(found.get("title", ""), int(start[0]) if start else None, marked)


def code_block(text: str, language: str = "", look: Look = PLAIN) -> str:
    """A whole block, in a box that scrolls by keyboard."""
    inner = highlight(text, language)
    code = "<code>"
    if look.marked or look.first_number is not None:
        code = '<code class="lines">'
        inner = "".join(_line(html, n, look) for n, html in enumerate(inner.split("\n")))
    title = f'<div class="code-title">{escape(look.title)}</div>' if look.title else ""
    return f'<div class="code">{title}<pre tabindex="0">{code}{inner}</code></pre></div>'


def _line(html: str, index: int, look: Look) -> str:
    """Its number is drawn by the stylesheet, so that it is not copied with the code."""
    tag = "mark" if any(index + 1 in span for span in look.marked) else "span"
    number = "" if look.first_number is None else f' data-number="{look.first_number + index}"'
    return f"<{tag}{number}>{html}\n</{tag}>"


def highlight(text: str, language: str) -> str:
    """Escaped text with spans, to go inside `.code pre`. No span crosses a line."""
    if len(text) > LONGEST_BLOCK or max(map(len, text.split("\n"))) > LONGEST_LINE:
        return escape(text, quote=False)
    return _highlight(text, language.lower())


@lru_cache(maxsize=512)
def _highlight(text: str, language: str) -> str:
    lexer = _lexer(language)
    if lexer is None:
        return escape(text, quote=False)
    tokens, deadline = [], time.thread_time() + SECONDS_PER_BLOCK
    for _, kind, value in lexer.get_tokens_unprocessed(f"{text}\n"):
        tokens.append((_class(kind), value))
        if len(tokens) % 16 == 0 and time.thread_time() > deadline:
            break
    if "".join(value for _, value in tokens) != f"{text}\n":
        return escape(text, quote=False)  # out of time, or the lexer lost some text
    html = []
    for name, run in groupby(tokens, lambda token: token[0]):
        lines = escape("".join(value for _, value in run), quote=False).split("\n")
        spans = (f'<span class="{name}">{line}</span>' if name and line else line for line in lines)
        html.append("\n".join(spans))
    return "".join(html).removesuffix("\n")


@lru_cache(maxsize=128)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(ALIASES.get(language, language))
    except ClassNotFound:
        return None


@lru_cache(maxsize=512)
def _class(kind: _TokenType | None) -> str:
    return "" if kind is None else CLASSES.get(kind) or _class(kind.parent)
