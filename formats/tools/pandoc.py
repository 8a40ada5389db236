"""Pandoc's Markdown and knitr's chunks, which the Carpentries and Quarto both build on."""

import re
from functools import cached_property

from formats.tools.attribute_lists import ADDRESS, LIST, WORDS, cut_attributes
from formats.tools.editing import New
from formats.tools.navigation import read_options
from formats.tools.page import NOT_COMPUTED, NOT_RUN, QUIZ_LIKE, Page
from formats.tools.scanning import Block, find_in_prose
from formats.tools.text import Text
from markup.attributes import Attributes, read_attributes
from markup.containers import is_for_staff
from markup.source import Unreadable

OPTIONS = re.compile(r"(?:(?:#|//|%%)\|.*(?:\n|\Z))*")
HEADING = re.compile(r"\s*+#{1,6} +(.+)\n?")
LONE_IMAGE = (
    rf"(?:\A|(?<=\n\n)|(?<=\A\n))!\[({WORDS})\]\(({ADDRESS})\)({LIST})?[ \t]*(?=\n\n|\n?\Z)"
)
# A list item, which the text may call by its letter.
LETTERED = r"^( *+)([a-z])[.)]( {1,3}+)(?!\w\.)"
INLINE_CODE = r"(?<!`)`(?:r|\{\w+\}) [^`]++`"
SWITCH = r"(?i:true|false|t|f|yes|fenced)|-?(?:c?\()?-?\d.*"  # numbers pick a chunk's lines
LOOKS_ONLY = re.compile(r"col|g-|grid|text-|center|small|incremental|fragment|aside|border|light")


class Pandoc(Page):
    suffixes = (".qmd", ".Rmd")

    @cached_property
    def chunk_defaults(self) -> dict[str, str]:
        return {}

    def convert(self, text: Text) -> Text:
        text = self.sub(self.divs(text), INLINE_CODE, lambda _: self.not_computed())
        text = self.sub(text, r"^\\(?:newpage|pagebreak|clearpage) *$", "")
        text = self.sub(text, r"(?<=[^\s|-] )---?(?= [^\s|-])", "—")
        text = self.sub(text, r"^\+[-=:][-=:+]++ *(?:\n[|+].*)++", self.grid)
        text = self.sub(text, LETTERED, r"\1- \3(\2) ")
        text = self.sub(text, LONE_IMAGE, self.lone_image)
        text = self.sub(text, r"(?<=\|\n\n)(?:Table)?: ++(.+(?:\n.+)*)", self.table_caption)
        text = self.sub(text, r"(?<=[\w)])\^([\w+-]{1,20})\^", r"<sup>\1</sup>")
        return self.relink(self.footnotes(cut_attributes(self, self.maths(text))))

    def divs(self, text: Text) -> Text:
        return self.blocks(text, self.block, nesting=":")

    def block(self, block: Block) -> New:
        attributes = read_attributes(block.info.rstrip(": "))
        classes, values = attributes
        if not block.is_code:
            in_braces = read_attributes(block.info.partition("{")[2])  # not the words of a title
            if is_for_staff(attributes.kind, *in_braces.words):
                return self.for_staff(block.body)
            return self.div(attributes, block.body)
        if block.info.startswith("{="):
            return self.apart(block.body) if "html" in classes else self.unknown(block.info)
        if re.match(r"\{ *[a-zA-Z]", block.info) and classes:
            return self.chunk(attributes.kind, values, block.body)
        if "{" not in block.info:
            return None
        numbered = "1" if "numberLines" in classes or "code-line-numbers" in values else ""
        title = values.get("filename", "")
        return self.code(attributes.kind, block.body, title=title, linenums=numbered)

    def div(self, attributes: Attributes, body: Text) -> New:
        """One that the tool has no meaning for."""
        name, values = attributes.kind, attributes.values
        if QUIZ_LIKE.search(name):
            return self.unknown(f"“::: {name}”", "it is left out, with any key")
        if re.search("solution|answer|hint", name):
            return self.callout("details", *self.titled(body, name.capitalize()))
        if name and not LOOKS_ONLY.match(name):
            self.unknown(f"“::: {name}”", "its text is shown plainly")
        return self.apart(self.anchor(self.label(values.get("id", ""))), self.divs(body))

    def titled(self, body: Text, default: str) -> tuple[str, Text]:
        """The heading that a block opens with, and the rest of it, converted."""
        if found := HEADING.match(body.string):
            title = re.sub(rf" *{LIST} *$", "", found[1][:500]).strip()
            rest = self.divs(body.part(found.end()))
            anchor = read_attributes(found[1][len(title) :]).values.get("id", "")
            return title, self.join(self.anchor(self.label(anchor, title)), rest)
        return default, self.divs(body)

    def tabs(self, body: Text) -> Text:
        """Each heading of the first one's level starts a tab."""
        body = self.divs(body)
        headings = list(find_in_prose(body, r"^(#{1,6}) +(.+)"))
        headings = [each for each in headings if each[1] == headings[0][1]]
        ends = [*(each.start() for each in headings), len(body.string)]
        pairs = zip(headings, ends[1:], strict=True)
        tabs = [self.tab(each[2], body.part(each.end(), end)) for each, end in pairs]
        return self.apart(body.part(0, ends[0]), *tabs)

    def chunk(self, language: str, values: dict[str, str], body: Text) -> New:
        head = OPTIONS.match(body.string)
        values = self.chunk_defaults | {key.replace(".", "-"): x for key, x in values.items()}
        values |= _options(head[0] if head else "")
        body = body.part(head.end() if head else 0).trim()
        is_off = {key for key, value in values.items() if value.lower() in ("false", "f")}
        for key in "echo", "include":
            if not re.fullmatch(SWITCH, values.get(key, "true")):
                self.warn(f"Code decides whether this is shown (`{key}`), so it is left out.")
                is_off.add(key)
        name, caption = values.get("label", ""), values.get("fig-cap") or values.get("tbl-cap", "")
        alt = values.get("fig-alt", "")
        pictures = re.findall(r"""include_graphics\(\s*["']([^"'\n]+)""", body.string)
        shown: list[Text | str] = [self.image(f"<{each}>", alt, {}) for each in pictures]
        if language == "mermaid":
            shown = [self.code(language, body)]
        elif not pictures and "eval" not in is_off:
            self.warn(NOT_RUN)
        parts: list[Text | str] = []
        if body.string and not is_off & {"echo", "include"} and language != "mermaid":
            parts.append(self.code(language, body, title=values.get("filename", "")))
            helps = [key for key in ("solution", "hint") if values.get(key, "").lower() == "true"]
            if helps or values.get("code-fold", "false") != "false":
                title = values.get("code-summary", helps[0].capitalize() if helps else "Code")
                parts = [self.callout("details", title, self.join(*parts))]
        if caption:
            label = self.label(name, caption, "Table" if "tbl-cap" in values else "Figure")
            picture = self.apart(*shown) if shown else f"{NOT_COMPUTED} {alt}"
            shown = [self.figure(label, picture, self.join(caption))]
        return self.apart(*parts, *([] if "include" in is_off else shown))

    def grid(self, found: re.Match[str]) -> Text:
        self.unknown("grid tables", "this one is shown as it is typed")
        return self.code("text", self.join(found[0]))

    def lone_image(self, found: re.Match[str]) -> New:
        """An image that is a paragraph of its own has a caption in the place of its text."""
        if not found[1].strip():
            return None
        values = read_attributes(found[3] or "").values
        label = self.label(values.pop("id", ""), found[1], "Figure")
        image = self.image(found[2], values.get("fig-alt") or values.get("alt") or found[1], values)
        return self.figure(label, image, self.join(found[1]))

    def table_caption(self, found: re.Match[str]) -> str:
        caption, _, attributes = found[1].partition("{#")
        label = self.label(read_attributes(f"#{attributes}").values.get("id", ""), caption, "Table")
        return f"{self.anchor(label)}\n**{label.number}.** {caption.strip()}"

    def footnotes(self, text: Text) -> Text:
        notes: list[str] = []

        def note(found: re.Match[str]) -> str:
            notes.append(f"[^inline-{len(notes) + 1}]: {' '.join(found[1].split())}")
            return f"[^inline-{len(notes)}]"

        text = self.sub(text, rf"\^\[({WORDS})\](?![(\[])", note)
        return self.join(text, self.apart(*notes)) if notes else text


def _options(comments: str) -> dict[str, str]:
    try:
        options = read_options(re.sub(r"(?m)^\S+?\| ?", "", comments))
    except Unreadable:
        # Whatever else is wrong with them, hidden code stays hidden.
        return dict(re.findall(r"\| *([\w-]+) *[:=] *(.*)", comments))
    return {key.replace(".", "-"): value for key, value in options.items()}
