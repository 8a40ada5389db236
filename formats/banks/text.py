"""Other tools' text as Markdown that shows the same thing. `inline` keeps it on one line."""

import re
from html import escape
from html.parser import HTMLParser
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
TEX = re.compile(r"\\\(((?:(?!\\[()])[^`])++)\\\)")

KEPT = {*FORMATTING, "sub", "sup", "kbd", "mark", "del", "ins", "var", "samp"}
STRUCTURE = {"ul", "ol", "table"}
STRUCTURE_PARTS = {*STRUCTURE, "li", "tr", "td", "th"}
BLOCKS = {"p", "div", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "dt", "dd"}
WRAPPERS = {*TAGS, "font", "big", "html", "body", "o:p"}


def escape_text(text: str) -> str:
    entities = {"<": "&lt;", "&": "&amp;"}
    text = SPECIAL.sub(lambda match: entities.get(match[0], f"\\{match[0]}"), text)
    text = SHORT_CODE.sub(lambda match: f"{match[0][:-1]}\\:", text)
    return ADDRESS.sub(r"\\\g<0>", text)


def from_plain(text: str, inline: bool = False) -> str:
    """Every character stays itself, except that `code` in backticks or a fence stays code."""
    parts = FENCED.split(normalise(text).strip())
    blocks = []
    for index in range(0, len(parts), 3):
        for paragraph in re.split(r"\n\s*\n", parts[index].strip()):
            lines = [_plain_line(line, inline) for line in paragraph.split("\n")]
            blocks.append(("<br>" if inline else "<br>\n").join(lines))
        if index + 1 < len(parts):
            blocks.append(_code(parts[index + 2], inline, parts[index + 1]))
    return _join(blocks, inline)


def from_markdown(text: str, inline: bool = False) -> str:
    return " ".join(text.split()) if inline else text.strip()


def from_html(html: str, inline: bool = False) -> str:
    converter = _Converter(inline)
    # Word's <![if …]> and any unfinished tag at the end would trip the parser.
    html = re.sub(r"<!\[[^<>]*>", "", html).replace("<![", "&lt;![")
    whole, sign, rest = html.rpartition(">")
    converter.feed(whole + sign + rest.replace("<", "&lt;"))
    converter.close()
    converter.end_block()
    return normalise(_join(converter.blocks, inline))


def _plain_line(line: str, inline: bool) -> str:
    spans = CODE_SPAN.split(line.strip())
    text = "".join(span if index % 2 else escape_text(span) for index, span in enumerate(spans))
    return _indent(line) + (text if inline else BLOCK_MARK.sub(r"\1\\", text))


def _indent(line: str) -> str:
    line = line.expandtabs(4)
    return "&nbsp;" * (len(line) - len(line.lstrip(" ")))


def _code(code: str, inline: bool, language: str = "") -> str:
    code = code.strip("\n").rstrip()
    if inline:
        lines = (_indent(line) + escape_text(line.strip()) for line in code.split("\n"))
        return f"<code>{'<br>'.join(lines)}</code>"
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def _join(blocks: list[str], inline: bool) -> str:
    return ("<br>" if inline else "\n\n").join(filter(None, blocks))


class _Converter(HTMLParser):
    """Keeps text, emphasis, code, links, images, lists and tables. Fonts and colours go."""

    def __init__(self, inline: bool) -> None:
        super().__init__()
        self.inline = inline
        self.blocks: list[str] = []
        self.parts: list[str] = []
        self.code: list[str] | None = None
        self.depth = 0  # lists and tables stay HTML, where a backslash escapes nothing

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: " ".join((value or "").split()) for name, value in attrs}
        if self.code is not None:
            self.code.append("\n" if tag == "br" else "")
        elif tag == "pre" and not self.depth:
            self.end_block()
            self.code = []
        elif tag == "img":
            source = quote(values.get("src", "").removeprefix("@@PLUGINFILE@@/"), "/:?&=#%+;,@")
            self.parts.append(f'<img src="{source}" alt="{escape(values.get("alt", ""))}">')
        elif tag == "a" and values.get("href"):
            self.parts.append(f'<a href="{escape(values["href"])}">')
        elif tag in STRUCTURE_PARTS:
            self.end_block()
            self.depth += tag in STRUCTURE
            self.parts.append(f"<{tag}>" if self.depth else "")
        elif tag in KEPT or tag == "br":
            self.parts.append(f"<{tag}>")
        elif tag in BLOCKS:
            self.end_block()
        elif tag not in WRAPPERS and tag not in self.CDATA_CONTENT_ELEMENTS:
            self.handle_data(self.get_starttag_text() or "")  # most likely meant as text

    def handle_endtag(self, tag: str) -> None:
        if self.code is not None:
            if tag == "pre":
                self.end_block()
        elif tag in STRUCTURE_PARTS and self.depth:
            self.parts.append(f"</{tag}>")
            self.depth -= tag in STRUCTURE
            self.end_block()
        elif tag in KEPT or tag == "a":
            self.parts.append(f"</{tag}>")
        elif tag in BLOCKS:
            self.end_block()

    def handle_data(self, data: str) -> None:
        if self.cdata_elem in ("script", "style"):
            return
        if self.code is not None:
            self.code.append(data)
        elif self.depth:
            self.parts.append(re.sub(r"[\\`*_\[~$<&:]", lambda match: f"&#{ord(match[0])};", data))
        else:
            for index, text in enumerate(TEX.split(data)):
                self.parts.append(f"$`{text.strip()}`$" if index % 2 else escape_text(text))

    def end_block(self) -> None:
        if self.code is not None:
            self.blocks.append(_code("".join(self.code), self.inline))
            self.code = None
        elif self.depth:
            self.parts.append(" ")
        else:
            lines = " ".join("".join(self.parts).split()).split("<br>")
            text = "<br>".join(filter(None, map(str.strip, lines)))
            self.blocks.append(text if self.inline else BLOCK_MARK.sub(r"\1\\", text))
            self.parts = []

    def close(self) -> None:
        super().close()
        self.depth = 0
