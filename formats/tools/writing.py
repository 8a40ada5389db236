"""The parts of Parley's Markdown that converters write."""

import re
from collections.abc import Callable
from html import escape

from formats.banks.bank import checked_markdown
from formats.to_markdown import fence_for
from formats.tools.editing import Editor
from formats.tools.project import Label
from formats.tools.scanning import Element
from formats.tools.text import Text
from markup.containers import FOLDS, is_for_staff
from markup.document import Question
from markup.labels import CALLOUT_TITLES
from markup.quiz import QuestionError


class Writer(Editor):
    def anchor(self, label: Label) -> str:
        return f'<div id="{label.anchor}"></div>\n' if label.anchor else ""

    def for_staff(self, body: Text) -> Text | str:
        return self.warn("This is for instructors, so it is left out.")

    def callout(self, kind: str, title: str, body: Text) -> Text:
        """Of the kind `details`, it starts folded."""
        if is_for_staff(kind):
            return self.join(self.for_staff(body))
        if kind == "details" and title.lower() in FOLDS:
            kind = title.lower()
        if title == CALLOUT_TITLES.get(kind):  # without it, readers get it in their language
            title = ""
        inner = re.findall(r"(?m)^[ \t>]*+(:{3,})", body.string)
        fence = ":" * (max(map(len, inner), default=2) + 1)
        opening = " ".join([fence, kind, *title.split()])
        return self.join("", opening, body.trim(), "", fence, "")

    def maths(self, text: Text) -> Text:
        """A formula that touches a word, as in CO$_2$, needs the form that cannot be a price."""
        formula = r"\$([^\s$`][^$`\n]*+)(?<!\s)\$(?![\d$])"
        return self.sub(text, rf"(?<=\w){formula}|{formula}(?=\w)", r"$`\1\2`$")

    def tab(self, title: str, body: Text) -> Text:
        return self.apart(f'=== "{" ".join(title.split()) or "Tab"}"', body.trim().indent())

    def code(self, language: str, body: Text, **options: str) -> Text:
        """The options are `title`, `linenums` and `hl_lines`."""
        fence = fence_for(body.string)
        plain = {key: re.sub('[`"]', "", value) for key, value in options.items() if value}
        values = [f'{key}="{value}"' for key, value in plain.items()]
        return self.join(fence + " ".join([language or "text", *values]), body, fence)

    def image(self, target: str, alt: str, values: dict[str, str]) -> str:
        styled = re.findall(r"(?<![\w-])(width|height): *([\w%.]+)", values.get("style", ""))
        values = dict(styled) | values
        sizes = {key: values.get(key, "").removesuffix("px") for key in ("width", "height")}
        kept = {key: size for key, size in sizes.items() if re.fullmatch(r"\d+%?", size)}
        kept |= {key: values[key] for key in ("id", "align") if key in values}
        attributes = " ".join(f'{key}="{escape(value)}"' for key, value in kept.items())
        alt = re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", " ".join(alt.split()))
        return f"![{alt}]({target})" + (f"{{{attributes}}}" if kept else "")

    def figure(self, label: Label, picture: Text | str, caption: Text) -> Text:
        if label.number and label.anchor:
            caption = caption.edit([(0, 0, f"**{label.number}.** ")])
        figure = self.callout("figure", "", self.apart(picture, caption))
        return self.join("", self.anchor(label), figure)

    def loosen(self, element: Element, body: Text) -> Text:
        """An HTML element, with the empty lines that it takes to have Markdown inside."""
        kept = [f' {key}="{x}"' for key, x in element.values.items() if key in ("id", "align")]
        return self.apart(f"<{element.name}{''.join(kept)}>", body, f"</{element.name}>")

    def question(self, build: Callable[[], Question]) -> Text | str:
        try:
            written = checked_markdown(build())
        except QuestionError as error:
            return self.warn(f"This question is left out, with its key. {error}")
        return self.apart(written.rstrip("\n"))
