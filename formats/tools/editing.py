"""Replacing parts of a page, while knowing the place of each and noting what is lost."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from formats.folders.findings import FileError
from formats.tools.project import Project
from formats.tools.scanning import Block, Element, find_blocks, find_elements, find_in_prose
from formats.tools.text import Edit, Place, Text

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
