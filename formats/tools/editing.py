"""Replacing parts of a page with Parley's Markdown, and noting where something is lost."""

import re
from collections.abc import Callable, Iterable, Iterator
from html import escape
from typing import TypeVar

from formats.banks.bank import checked_markdown
from formats.folders.findings import FileError
from formats.to_markdown import fence_for
from formats.tools.project import Label, Project
from formats.tools.scanning import Block, Element, find_blocks, find_elements, find_in_prose
from formats.tools.text import Edit, Place, Text
from markup.containers import FOLDS, is_for_staff
from markup.document import Question
from markup.labels import CALLOUT_TITLES
from markup.quiz import QuestionError

MAX_DEPTH = 30
MAX_WRITTEN = 200_000_000  # by all the steps for one course

New = Text | str | None  # what stands in the place of something. None leaves it as it is.
T = TypeVar("T")


class Editor:
    """`at` is the place of whatever is being converted."""

    def __init__(self, project: Project, path: str) -> None:
        self.project, self.path = project, path
        self.at = Place(path, 1)
        self.depth = 0

    def warn(self, message: str) -> str:
        """Note a loss. The empty result can stand in the place of what was lost."""
        self.project.losses[self.at].append(message)
        return ""

    def unknown(self, what: str, fate: str = "it is left out") -> str:
        return self.warn(f"Parley does not know {what[:80]}, so {fate}.")

    def sub(
        self,
        text: Text,
        pattern: str,
        change: Callable[[re.Match[str]], New] | str,
        in_code: bool = False,
    ) -> Text:
        def changed(match: re.Match[str]) -> New:
            return match.expand(change) if isinstance(change, str) else change(match)

        found = re.finditer(pattern, text.string, re.M) if in_code else find_in_prose(text, pattern)
        return text.edit(self._edits(text, ((*x.span(), x) for x in found), changed))

    def blocks(self, text: Text, change: Callable[[Block], New], nesting: str = "") -> Text:
        def checked(block: Block) -> New:
            if not block.closed and not block.is_code:
                self.warn("Nothing closes this block, so it takes in all that follows.")
            return change(block)

        found = find_blocks(text, nesting)
        return text.edit(self._edits(text, ((x.start, x.end, x) for x in found), checked))

    def elements(self, text: Text, names: str, change: Callable[[Element], New]) -> Text:
        def checked(element: Element) -> New:
            if not element.is_hidden:
                return change(element)
            # With no styles it would show. One with no end stays, and is the lesson's error.
            message = f"This <{element.name}> is hidden, so it is left out."
            return self.warn(message) if element.closed else None

        found = find_elements(text, names)
        return text.edit(self._edits(text, ((x.start, x.end, x) for x in found), checked))

    def _edits(
        self, text: Text, found: Iterable[tuple[int, int, T]], change: Callable[[T], New]
    ) -> Iterator[Edit]:
        outer = self.at
        self.depth += 1
        for start, end, each in found:
            self.at = text.places[text.row(start)]
            if self.depth > MAX_DEPTH:
                message = f"Blocks or includes are nested over {MAX_DEPTH} deep."
                raise FileError(*self.at, f"{message} Does one include itself?")
            if (new := change(each)) is not None:
                self._spend(len(new if isinstance(new, str) else new.string))
                yield start, end, new
        self.at, self.depth = outer, self.depth - 1

    def _spend(self, length: int) -> None:
        """A short reference can stand for a long text, and be repeated."""
        self.project.written += length
        if self.project.written > MAX_WRITTEN:
            raise FileError(*self.at, "The pages grow too large when they are converted.")

    def join(self, *parts: Text | str) -> Text:
        return Text.join(self.at, parts)

    def apart(self, *parts: Text | str) -> Text:
        """As paragraphs of their own."""
        return self.join("", *(line for part in parts if part for line in (part, "")))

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
