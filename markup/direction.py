"""Which way text runs. Most of its words decide, where a browser goes by the first letter.

A lesson's HTML is made for a box that runs left to right, so one with no other script has no `dir`.
"""

import re
from collections import Counter
from dataclasses import dataclass, field

from markup.pieces import HEADINGS, Piece

RIGHT_TO_LEFT = re.compile(
    "[\u0590-\u08ff\ufb1d-\ufdcf\ufdf0-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)
LETTER = re.compile(r"[^\W\d_]")
# The share of right-to-left words that a text must pass to run that way, by the way of the text
# around it. Arabic about programs is full of English terms, while English seldom quotes Arabic.
ENOUGH = {"": 0.35, "ltr": 0.5, "rtl": 0.2}

# These stay in line with their neighbours, and only the text inside them turns.
ITEMS = {"li", "dt", "dd", "td", "th", "caption", "figcaption", "summary"}
BLOCKS = {
    *HEADINGS,
    *("p", "ul", "ol", "dl", "table", "blockquote", "div", "details", "section", "figure"),
    *("aside", "center"),
}
CODE = {"code", "pre", "kbd", "samp", "tt"}


@dataclass
class Element:
    """A block or an item, with its own text outside code, and the words of all that it holds."""

    opening: Piece
    closing: Piece
    texts: list[str] = field(default_factory=list)
    words: Counter[str] = field(default_factory=Counter)  # how many run each way
    children: list["Element"] = field(default_factory=list)


def direction_of(text: str, around: str = "") -> str:
    """Say "ltr" or "rtl". Text without words runs as the text `around` it does."""
    return _direction(_count_words(text), around)


def direction_of_prose(pieces: list[Piece], around: str = "") -> str:
    """As `direction_of`, but code and formulas have no say."""
    if _runs_left_to_right(pieces, around):
        return "ltr"
    return _direction(_outline(pieces).words, around)


def _runs_left_to_right(pieces: list[Piece], around: str) -> bool:
    """Most lessons do throughout, which shows without counting."""
    texts = (piece.text for piece in pieces if not piece.code)
    return around != "rtl" and not any(map(RIGHT_TO_LEFT.search, texts))


def _count_words(text: str) -> Counter[str]:
    words = filter(LETTER.search, text.split())
    return Counter("rtl" if RIGHT_TO_LEFT.search(word) else "ltr" for word in words)


def _direction(words: Counter[str], around: str) -> str:
    if not words:
        return around or "ltr"
    return "rtl" if words["rtl"] / words.total() > ENOUGH[around] else "ltr"


def mark_directions(pieces: list[Piece], around: str, *, inline: bool = False) -> None:
    """Give each block its `dir`, and keep code left to right. `inline` text has no blocks."""
    if _runs_left_to_right(pieces, around):
        return
    whole = _outline(pieces)
    for piece in pieces:
        if piece.code or piece.tag in CODE:
            _set_direction(piece, "ltr")
    for child in whole.children:
        _mark(child, around)
    if inline and pieces:
        direction = _direction(whole.words, around)
        pieces[0].html = f'<span dir="{direction}">{pieces[0].html}'
        pieces[-1].html += "</span>"


def _outline(pieces: list[Piece]) -> Element:
    """The pieces as a tree. They have passed the allow-list, which closes every tag."""
    path = [Element(Piece(""), Piece(""))]
    open_code = 0
    for piece in pieces:
        name, closes = piece.tag.removeprefix("/"), piece.tag.startswith("/")
        if name in CODE:
            open_code += -1 if closes else 1
        elif name not in BLOCKS and name not in ITEMS:
            path[-1].texts.append(" " if open_code or piece.code else piece.text)
        elif closes:
            element = path.pop()
            element.closing = piece
            element.words += _count_words("".join(element.texts))
            path[-1].children.append(element)
            path[-1].words += element.words
        else:
            path.append(Element(piece, piece))
    path[0].words += _count_words("".join(path[0].texts))
    return path[0]


def _mark(element: Element, around: str) -> None:
    if ' dir="' in element.opening.html:  # its author has said, for all that it holds
        return
    direction = _direction(element.words, around)
    if element.opening.tag in BLOCKS:
        _set_direction(element.opening, direction)
        around = direction
    elif direction != around and not element.children:
        element.opening.html += f'<span dir="{direction}">'
        element.closing.html = f"</span>{element.closing.html}"
    for child in element.children:
        _mark(child, around)


def _set_direction(piece: Piece, direction: str) -> None:
    """On the first tag, which for a table or a listing is the box that scrolls."""
    piece.html = piece.html.replace(">", f' dir="{direction}">', 1)
