"""The HTML that a lesson may hold. Nothing here can submit, script, style or pose as the page."""

import re
from collections.abc import Callable

import nh3
from markdown_it.common.html_re import close_tag, open_tag

from markup import callouts
from markup.limits import MAX_OPEN_TAGS, MAX_TAG_LENGTH
from markup.media import as_image
from markup.quiz.finding import ANY_TAG, STRAY
from markup.source import Unreadable

# A browser reopens these after each block until they are closed, attributes and all.
FORMATTING = {"b", "code", "em", "i", "s", "small", "strike", "strong", "tt", "u"}
NEED_NO_END = {"a", "br", "col", "dd", "dt", "hr", "img", "li", "p", "td", "th", "tr", "wbr"}
TAGS = {
    *FORMATTING,
    *NEED_NO_END,
    *("h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "dl", "blockquote", "pre", "div", "section"),
    *("table", "caption", "colgroup", "thead", "tbody", "tfoot", "figure", "figcaption", "center"),
    *("details", "summary", "span", "abbr", "bdi", "bdo", "cite", "del", "dfn", "ins", "kbd"),
    *("mark", "q", "rp", "rt", "ruby", "samp", "sub", "sup", "time", "var", "picture", "aside"),
}
# What these hold is not text for the reader.
EMBEDS = "script|style|iframe|object|svg|video|audio|template|noscript|textarea|select|form|button"
PLAYED = {"video", "audio", "iframe"}
SHOWN_AS_TEXT = {"script", "style", "iframe", "textarea", "title", "xmp", "plaintext"}

CLEANER = nh3.Cleaner(
    tags=TAGS,
    attributes={
        "*": {"id", "title", "lang", "dir", "align"},
        "a": {"href", "name", "data-line"},
        "img": {"src", "alt", "width", "height", "data-line", "data-player", "data-captions"},
        "details": {"open", "name"},
        "ol": {"start", "type", "reversed"},
        "li": {"value"},
        "span": {"data-slot"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan", "scope"},
    },
    allowed_classes={
        **dict.fromkeys(["div", "details", "summary", "p"], callouts.CLASSES),
        "a": {"footnote-backref"},
        "hr": {"footnotes-sep"},
        "li": {"task-list-item"},
        "section": {"footnotes"},
        "sup": {"footnote-ref"},
    },
    url_schemes={"http", "https", "mailto", "tel", "xmpp", "data"},
    link_rel=None,
)
PIECE = re.compile(rf"<!--|<[!?][^<>]*>|{open_tag}|{close_tag}|<")
VALUE = re.compile(r"""=\s*(?:"[^"]*"|'[^']*'|[^\s>]+)""")
NO_DISPLAY = re.compile(r"""\sstyle\s*=\s*["']?[^"'=]*display\s*:\s*none""", re.I)
NAME = re.compile(r"</?([\w-]+)")


def _is_hidden(tag: str) -> bool:
    names = VALUE.sub("", tag).lower().strip("</>").split()[1:]
    return "hidden" in names or bool(NO_DISPLAY.search(tag))


def _end_of_hidden(name: str, html: str, position: int, line: int) -> int:
    """Where the element whose opening tag ends at `position` closes. It must, in this HTML."""
    if name in ("img", "br", "hr", "input"):
        return position
    depth = 1
    for tag in re.compile(rf"<(/?){name}(?:\s[^<>]*)?>", re.I).finditer(html, position):
        depth += -1 if tag[1] else 1
        if not depth:
            return tag.end()
    raise Unreadable(line, f"Learners would see this hidden <{name}>. Make it a <!-- comment -->.")


class RawHtml:
    """Tidies what authors write as HTML before the allow-list sees it.

    Afterwards every `<` starts a whole, known tag, so that none can swallow the text after it,
    and the author has been told of each one that was left out.
    """

    def __init__(self, warn: Callable[[int, str], None]) -> None:
        self.warn = warn
        self.open: list[str] = []
        self.open_link = 0  # the length of an unclosed <a>, which every later block repeats

    def tidy(self, html: str, line: int) -> str:
        kept, position = [], 0
        unclosed: set[str] = set()
        while match := PIECE.search(html, position):
            kept.append(html[position : match.start()])
            line += kept[-1].count("\n")
            name = found[1].lower() if (found := NAME.match(match[0])) else ""
            position = match.end()
            if ANY_TAG.match(html, match.start()):
                raise Unreadable(line, STRAY)
            if match[0] == "<!--":
                position = html.find("-->", match.start() + 2) + 3
                if position < match.end():
                    raise Unreadable(line, "This comment hides the text after it. End it with -->.")
            elif re.fullmatch(EMBEDS, name) and match[0][1] != "/" and name not in unclosed:
                if end := re.compile(rf"</{name}\s*>", re.I).search(html, position):
                    kept.append(self._embed(html[match.start() : end.end()], name, line))
                    position = end.end()
                else:
                    unclosed.add(name)
                    kept.append(self._tag(match[0], name, line))
            elif name and _is_hidden(match[0]):
                position = _end_of_hidden(name, html, position, line)
                self.warn(line, f"This <{name}> is hidden, so it is left out with all it holds.")
            elif name:
                kept.append(self._tag(match[0], name, line))
            elif match[0] == "<":
                kept.append("&lt;")
            else:
                self.warn(line, f"{match[0][:40]} is left out. Put it in `backticks` to show it.")
            line += html.count("\n", match.start(), position)
        return "".join([*kept, html[position:]])

    def _embed(self, html: str, name: str, line: int) -> str:
        if name in PLAYED and (image := as_image(html)):
            return self._tag(image, "img", line)
        self.warn(line, f"<{name}> is not allowed, and is left out with all it holds.")
        return ""

    def _tag(self, tag: str, name: str, line: int) -> str:
        closing = tag[1] == "/"
        if name in PLAYED and closing:
            return ""
        if name in PLAYED and (image := as_image(tag)):  # its end is in another paragraph, if any
            return self._tag(image, "img", line)
        if name in SHOWN_AS_TEXT:
            return tag.replace("<", "&lt;")
        if name not in TAGS:
            if not closing and name != "font":  # whose text stays, as a styled span's does
                self.warn(line, f"The tag <{name}> is left out. Put it in `backticks` to show it.")
            return ""
        if name == "a":
            self.open_link = 0 if closing else len(tag)
        if closing:
            if name in self.open:
                self.open.remove(name)
            return tag
        if name not in NEED_NO_END:
            self.open.append(name)
        if len(self.open) > MAX_OPEN_TAGS:
            raise Unreadable(line, f"Over {MAX_OPEN_TAGS} HTML tags are open here. Close them.")
        if name == "a" and len(tag) > MAX_TAG_LENGTH:
            raise Unreadable(line, f"This <a> tag is longer than {MAX_TAG_LENGTH:,} characters.")
        if name in ("a", "img"):
            return f'<{name} data-line="{line}"{tag[len(name) + 1 :]}'
        return f"<{name}>" if name in FORMATTING else tag
