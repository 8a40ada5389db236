"""Other tools' text as Markdown that shows the same thing.

An `item` is a choice or the like. It stays on one line, unless it holds a listing.
"""

import re
from collections.abc import Callable
from html import escape, unescape
from html.parser import HTMLParser
from itertools import groupby
from urllib.parse import quote

from markup.allowed import FORMATTING, TAGS
from markup.emojis import SHORT_CODE
from markup.source import normalise

SPECIAL = re.compile(
    r"[\\`*\[\]~$]|(?<![^\W_])_|_(?![^\W_])|<(?=\S| quiz|$)|&(?=#?\w+;)|(?<= )#(?=#*+$)", re.I
)
# A bare address would become a link, and show the backslashes of the escapes in it.
ADDRESS = re.compile(r"(?:(?<=www)\.|:(?=//))(?=\S{0,500}?(?:\\|&lt;|&amp;))")
# At the start of a line these would open a heading, list, quote, rule, table or callout.
BLOCK_MARK = re.compile(r"^(\d{1,9}(?=[.)](?:\s|$))|(?=[-+](?!\w)|[#>=|:]|!!!|\?\?\?))")
CODE_SPAN = re.compile(r"((?<!`)`[^`\n]+`(?!`))")
FENCED = re.compile(r"^```([\w+#-]*)[ \t]*\n((?:(?!```).*\n)*+)```[ \t]*$", re.M)
# What Moodle's MathJax filter typesets.
FORMULA = re.compile(
    r"(?<!\\)\\\((?P<inline>(?:[^\\`]|\\[^()`])++)\\\)"
    r"|(?<!\\)\\\[(?P<display>(?:[^\\`]|\\[^\[\]`])++)\\\]"
    r"|\$\$(?P<dollars>(?:[^\\`$]|\\[^`])++)\$\$"
)
FORMULA_OR_CODE = re.compile(
    rf"<(?P<code>pre|code)\b(?:(?!</(?P=code)).)*+|{FORMULA.pattern}", re.S
)
# In Markdown one backslash would only escape the bracket, so authors write two.
MARKDOWN_FORMULA = re.compile(
    r"(`++).*?(?:\1|\Z)|\\\\?\((?P<inline>[^`\n]{1,500}?)\\\\?\)"
    r"|\\\\\[(?P<display>[^`]{1,500}?)\\\\\]",
    re.S,
)
# A tag with its end, an image, a break or an entity. A lone <head> is what the text is about.
LOOKS_LIKE_HTML = re.compile(
    rf"</(?:{'|'.join(sorted(TAGS))}|font)>|<img\s[^<>]*src|<br ?/?>|&#?\w+;", re.I
)

KEPT = {*FORMATTING, "sub", "sup", "kbd", "mark", "del", "ins", "var", "samp"}
STRUCTURE = {"ul", "ol", "table"}
STRUCTURE_PARTS = {*STRUCTURE, "li", "tr", "td", "th"}
BLOCKS = {"p", "div", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "dt", "dd"}
WRAPPERS = {*TAGS, "font", "big", "html", "body", "o:p"}


def escape_text(text: str) -> str:
    entities = {"<": "&lt;", "&": "&amp;"}
    text = SPECIAL.sub(lambda match: entities.get(match[0], f"\\{match[0]}"), text)
    text = SHORT_CODE.sub(lambda match: f"{match[0][:-1]}\\:", text)
    text = re.sub(r"\{(?=:?\s*\\?[#.])", r"\\\g<0>", text)  # not an attribute list
    return ADDRESS.sub(r"\\\g<0>", text)


def fence_for(code: str) -> str:
    return "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])


def from_plain(text: str, item: bool = False, maths: bool = False) -> str:
    """Every character stays itself, except that `code` in backticks or a fence stays code."""
    parts = FENCED.split(normalise(text).strip())
    blocks = []
    for index in range(0, len(parts), 3):
        prose = parts[index].strip()
        if maths:
            prose = FORMULA.sub(lambda formula: formula[0].replace("\n", " "), prose)
        for paragraph in re.split(r"\n\s*\n", prose):
            lines = [_plain_line(line, item, maths) for line in paragraph.split("\n")]
            blocks.append(("<br>" if item else "<br>\n").join(lines))
        if index + 1 < len(parts):
            blocks.append(_code(parts[index + 2], item, parts[index + 1]))
    return _join(blocks, item)


def _from_markdown(text: str, item: bool = False) -> str:
    text = MARKDOWN_FORMULA.sub(_markdown_formula, normalise(text).strip())
    # After an empty second line, the rest of the last choice would be read as the explanation.
    return re.sub(r"\A(?!```)(.*)\n\s*\n", r"\1<br>\n", text) if item else text


def from_html(html: str, item: bool = False) -> str:
    converter = _Converter(item)
    # Word's <![if …]> and any unfinished tag at the end would trip the parser.
    html = re.sub(r"<!\[[^<>]*>", "", html).replace("<![", "&lt;![")
    whole, sign, rest = FORMULA_OR_CODE.sub(_without_tags, html).rpartition(">")
    converter.feed(whole + sign + rest.replace("<", "&lt;"))
    converter.close()
    converter.end_block()
    return normalise(_join(converter.blocks, item))


def from_moodle(text: str, form: str, item: bool = False) -> str:
    """`form` is "html", "markdown", "plain", or "moodle": plain text that may hold HTML."""
    if form == "markdown":
        return _from_markdown(text, item)
    if form == "html":
        return from_html(text, item)
    if form == "moodle" and LOOKS_LIKE_HTML.search(CODE_SPAN.sub("", FENCED.sub("", text))):
        converted = from_html(re.sub(r"(?<!>)\n(?!<)", "<br>", text.strip()), item)
        if re.sub(r"</?(?!img)\w+>", "", converted).strip():
            return converted
    return from_plain(text, item, maths=True)


def _formula(match: re.Match[str]) -> str:
    latex = " ".join(match[match.lastgroup or 0].split())
    return f"$`{latex}`$" if match.lastgroup == "inline" else f"$${latex}$$"


def _markdown_formula(match: re.Match[str]) -> str:
    return _formula(match) if match.lastgroup else match[0]


def _with_formulas(text: str, escape_rest: Callable[[str], str]) -> str:
    parts, position = [], 0
    for match in FORMULA.finditer(text):
        parts += [escape_rest(text[position : match.start()]), _formula(match)]
        position = match.end()
    return "".join(parts) + escape_rest(text[position:])


def _without_tags(match: re.Match[str]) -> str:
    """Editors put line breaks inside a formula, and authors a bare <."""
    formula = re.sub(r"<br\s*/?>|</?span\b[^<>]*>", " ", match[0])
    if match["code"] or "</" in formula:
        return match[0]
    return escape(unescape(formula), quote=False)


def _as_entities(text: str) -> str:
    return re.sub(r"[\\`*_\[~$<&:]", lambda match: f"&#{ord(match[0])};", text)


def _plain_line(line: str, item: bool, maths: bool) -> str:
    spans = CODE_SPAN.split(line.strip())
    for index in range(0, len(spans), 2):
        span = spans[index]
        spans[index] = _with_formulas(span, escape_text) if maths else escape_text(span)
    text = "".join(spans)
    return _indent(line) + (text if item else BLOCK_MARK.sub(r"\1\\", text))


def _indent(line: str) -> str:
    line = line.expandtabs(4)
    return "&nbsp;" * (len(line) - len(line.lstrip(" ")))


def _code(code: str, item: bool, language: str = "") -> str:
    code = code.strip("\n").rstrip()
    if item and "\n" not in code:
        return f"<code>{_indent(code)}{escape_text(code.strip())}</code>"
    fence = fence_for(code)
    return f"{fence}{language}\n{code}\n{fence}"


def _join(blocks: list[str], item: bool) -> str:
    blocks = list(filter(None, blocks))
    if not item:
        return "\n\n".join(blocks)
    if not any("\n" in block for block in blocks):
        return "<br>".join(blocks)
    lines = []
    for is_listing, run in groupby(blocks, lambda block: "\n" in block):
        text = ("\n" if is_listing else "<br>").join(run)
        lines.append(text if is_listing else BLOCK_MARK.sub(r"\1\\", text))
    return "\n".join(lines)


class _Converter(HTMLParser):
    """Keeps text, emphasis, code, links, images, lists and tables. Fonts and colours go."""

    def __init__(self, item: bool) -> None:
        super().__init__()
        self.item = item
        self.blocks: list[str] = []
        self.parts: list[str] = []
        self.code: list[str] | None = None
        self.in_code_span = False
        self.unseen = False
        self.depth = 0  # lists and tables stay HTML, where a backslash escapes nothing

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: " ".join((value or "").split()) for name, value in attrs}
        if tag in ("script", "style"):
            self.unseen = True
        elif self.code is not None:
            self.code.append("\n" if tag == "br" else "")
        elif tag == "pre" and not self.depth:
            self.end_block()
            self.code = []
        elif tag == "img":
            source = quote(values.get("src", ""), "/:?&=#%+;,@")
            width = f' width="{values["width"]}"' if values.get("width", "").isdecimal() else ""
            alternative = escape(values.get("alt", ""))
            self.parts.append(f'<img src="{source}" alt="{alternative}"{width}>')
        elif tag == "a" and values.get("href"):
            self.parts.append(f'<a href="{escape(values["href"])}">')
        elif tag in STRUCTURE_PARTS:
            self.end_block()
            if tag in STRUCTURE:
                self.depth += 1
            self.parts.append(f"<{tag}>" if self.depth else "")
        elif tag in KEPT or tag == "br":
            self.in_code_span = self.in_code_span or tag == "code"
            self.parts.append(f"<{tag}>")
        elif tag in BLOCKS:
            self.end_block()
        elif tag not in WRAPPERS:
            self.handle_data(self.get_starttag_text() or "")  # most likely meant as text

    def handle_endtag(self, tag: str) -> None:
        self.unseen = False  # no other tag ends inside a script or a style
        if self.code is not None:
            if tag == "pre":
                self.end_block()
        elif tag in STRUCTURE_PARTS and self.depth:
            self.parts.append(f"</{tag}>")
            if tag in STRUCTURE:
                self.depth -= 1
            self.end_block()
        elif tag in KEPT or tag == "a":
            self.in_code_span = self.in_code_span and tag != "code"
            self.parts.append(f"</{tag}>")
        elif tag in BLOCKS:
            self.end_block()

    def handle_data(self, data: str) -> None:
        if self.unseen:
            return
        if self.code is not None:
            self.code.append(data)
            return
        escape_rest = _as_entities if self.depth else escape_text
        if self.in_code_span:
            self.parts.append(escape_rest(data))
        else:
            self.parts.append(_with_formulas(data, escape_rest))

    def end_block(self) -> None:
        if self.code is not None:
            self.blocks.append(_code("".join(self.code), self.item))
            self.code = None
        elif self.depth:
            self.parts.append(" ")
        else:
            lines = " ".join("".join(self.parts).split()).split("<br>")
            text = "<br>".join(filter(None, map(str.strip, lines)))
            if text.startswith(("<ul>", "<ol>", "<table>")) and "$" in text:
                text = f"<span></span>{text}"  # no formula is read in a block that starts as HTML
            self.blocks.append(text if self.item else BLOCK_MARK.sub(r"\1\\", text))
            self.parts = []

    def close(self) -> None:
        super().close()
        self.depth = 0
