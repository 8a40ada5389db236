"""The last pass over clean HTML: slots are filled, links resolved and headings named."""

import re
from collections.abc import Iterator
from html import escape, unescape

from markup import links, media
from markup.allowed import FORMATTING
from markup.anchors import Anchors, slug
from markup.pieces import Piece, Slot, attributes_in, opening_tag
from markup.render import Renderer

PIECE = re.compile(
    r'<span data-slot="(?P<slot>[^"]*)"></span>'
    r'|<(?P<tag>/?\w+)(?P<attrs>(?: [\w-]+="[^"]*")*)>'
    r"|(?P<text>[^<]+)"
)
BREAKS = {"br", "p", "div", "li", "td", "th", "dt", "dd", "summary", "/summary", "figcaption"}
FOR_PLAYERS = {"data-player", "data-captions"}
BEFORE = {"table": '<div class="table-box" tabindex="0">', "pre": '<div class="code">'}


class Finisher:
    """For one lesson, with its questions."""

    def __init__(self, renderer: Renderer, resolve: links.Resolver | None) -> None:
        self.renderer = renderer
        self.resolve = resolve
        self.anchors = Anchors(renderer.document.anchors)
        self.direction = ""  # of the lesson's prose as a whole, if it has any

    def pieces(self, html: str, *, ids: bool = True) -> Iterator[Slot]:
        """Without `ids`, only footnotes keep theirs: a question is no place to link to."""
        for match in PIECE.finditer(html):
            if match["text"]:
                yield Piece(match[0], unescape(match[0]))
            elif match["tag"]:
                yield self._tag(match["tag"], match["attrs"], ids)
            elif slot := self.renderer.slots.get(match["slot"]):
                yield slot

    def name_heading(self, opening: Piece, text: str) -> str:
        """Give a heading its anchor, unless its author has."""
        if not opening.id:
            opening.id = self.anchors.claim(slug(text))
            opening.html = f'{opening.html[:-1]} id="{escape(opening.id)}">'
        return opening.id

    def _tag(self, tag: str, written: str, ids: bool) -> Piece:
        if tag[0] == "/":
            html = f"<{tag}></div>" if tag[1:] in BEFORE else f"<{tag}>"
            return Piece(html, " " if tag in BREAKS else "", tag)
        if not written and tag in FORMATTING:
            return Piece(f"<{tag}>", "", tag)
        attrs = attributes_in(written)
        attrs.pop("data-slot", None)
        if attrs.get("class") == "":
            del attrs["class"]
        if tag == "img" and (player := media.player_for(attrs)):
            return self._player(player, attrs)
        if tag in ("a", "img"):
            attrs = {name: attrs[name] for name in attrs if name not in FOR_PLAYERS}
            links.rewrite(tag, attrs, self.renderer.document, self.resolve)
        name = attrs.pop("name", "") if tag == "a" else ""
        name = attrs.pop("id", "") or name
        if name and ids:
            attrs["id"] = self.anchors.claim(name)
        elif re.fullmatch(r"fn(ref)?-q[\d:-]+", name):
            attrs["id"] = name
        if tag == "pre":
            attrs["tabindex"] = "0"
        if tag == "a" and "class" in attrs:
            attrs = {"data-label": "back", **attrs}
        html = BEFORE.get(tag, "") + opening_tag(tag, attrs)
        return Piece(html, " " if tag in BREAKS else "", tag, attrs.get("id", ""))

    def _player(self, player: str, attrs: dict[str, str]) -> Piece:
        line, title = attrs.get("data-line", "1"), attrs.get("alt", "")
        address, captions = self._link(attrs["src"], line), attrs.get("data-captions", "")
        if captions and links.NOT_RELATIVE.match(captions):
            self.renderer.warn(int(line), "Captions must be a .vtt file within the course.")
            captions = ""
        if player != "iframe" and address.lower().startswith("http:"):
            self.renderer.warn(int(line), "Browsers will not play this. Give its https: address.")
        html = media.player_html(player, address, title, captions and self._link(captions, line))
        return Piece(html if address else "", title, "img")

    def _link(self, target: str, line: str) -> str:
        attrs = {"href": target, "data-line": line}
        links.rewrite("a", attrs, self.renderer.document, self.resolve)
        return attrs.get("href", "")
