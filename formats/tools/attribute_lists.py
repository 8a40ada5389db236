"""The `{#id .class key=value}` lists of Pandoc, Python-Markdown and MyST, cut to size."""

import re

from formats.tools.page import Page
from formats.tools.text import Text
from markup.attributes import read_attributes

VALUES = r"""(?:[^{}"'\n]++|\n(?!\s*+\n)|"(?:[^"\\]|\\.){0,3000}+"|'(?:[^'\\]|\\.){0,3000}+'|')"""
LIST = rf"\{{(?=[ :]*+[#.][\w]|[ :]*+[\w-]++ ?=|:|-[ }}]){VALUES}{{1,100}}+\}}"
WORDS = r"(?:[^\[\]\\]++|\\.|\[[^\[\]]*+\]){0,100}+"
ADDRESS = r"(?:[^()\n]++|\([^()\n]*+\)){0,20}+"


def cut_attributes(page: Page, text: Text) -> Text:
    def image(found: re.Match[str]) -> str:
        values = read_attributes(found[3]).values
        return page.image(found[2], values.get("fig-alt") or values.get("alt") or found[1], values)

    def span(found: re.Match[str]) -> str:
        name = read_attributes(found[2]).values.get("id")
        if not name:
            return found[1]
        return f'<span id="{page.label(name, found[1]).anchor}">{found[1]}</span>'

    def heading(found: re.Match[str]) -> str:
        name = read_attributes(found[3]).values.get("id")
        anchor = f" {{#{page.label(name, found[2]).anchor}}}" if name else ""
        return f"{found[1]}{found[2].rstrip()}{anchor}"

    # What is left after these only chose a look.
    text = page.sub(text, rf"!\[({WORDS})\]\(({ADDRESS})\)({LIST})", image)
    text = page.sub(text, rf"(?<![\]\\])\[({WORDS})\]({LIST})", span)
    text = page.sub(text, rf"^([ \t>]*+#{{1,6}} +)(.{{1,300}}?)({LIST})[ \t#]*+$", heading)
    text = page.sub(text, rf"(!\[{WORDS}\]\({ADDRESS}\){LIST})|(?<=[)`*:\]]){LIST}", r"\1")
    return page.sub(text, rf"^[ \t]*+{LIST}[ \t]*+(?:\n|\Z)", "")
