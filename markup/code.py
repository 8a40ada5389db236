"""Syntax highlighting. The colours are in static/parley.css."""

import time
from functools import lru_cache
from html import escape
from itertools import groupby

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Token, _TokenType
from pygments.util import ClassNotFound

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


def code_block(text: str, language: str = "") -> str:
    """A whole block, in a box that scrolls by keyboard."""
    inner = highlight(text, language)
    return f'<div class="code"><pre tabindex="0"><code>{inner}</code></pre></div>'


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
