"""Text that remembers, through every edit, the file and line that each of its lines came from."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from textwrap import dedent, indent
from typing import NamedTuple

from markup.front import split_front_matter

# What a list item or a quotation puts in front of a line.
MARGIN = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++){0,5}+")


class Place(NamedTuple):
    path: str
    line: int


@dataclass(frozen=True)
class Text:
    string: str
    places: list[Place]  # one for each line

    @classmethod
    def of_file(cls, path: str, string: str) -> "Text":
        return cls(string, [Place(path, n) for n in range(1, string.count("\n") + 2)])

    @classmethod
    def join(cls, place: Place, parts: Iterable["Text | str"]) -> "Text":
        """One below the other. A plain string counts as written at `place`."""
        texts = [
            Text(part, [place] * (part.count("\n") + 1)) if isinstance(part, str) else part
            for part in parts
        ]
        places = [each for text in texts for each in text.places]
        return cls("\n".join(text.string for text in texts), places or [place])

    @cached_property
    def starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.string))]

    def row(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def part(self, start: int, end: int | None = None) -> "Text":
        end = len(self.string) if end is None else max(start, end)
        return Text(self.string[start:end], self.places[self.row(start) : self.row(end) + 1])

    def lines(self) -> list["Text"]:
        pairs = zip(self.string.split("\n"), self.places, strict=True)
        return [Text(line, [place]) for line, place in pairs]

    def pick_lines(self, ranges: Iterable[tuple[str, str]]) -> "Text":
        """Each range has its first and last line, from 1. An empty one stands for that end."""
        lines, picked = self.lines(), []
        for first, last in list(ranges)[:50]:
            picked += lines[max(int(first or 1) - 1, 0) : int(last or len(lines))]
        return Text.join(self.places[0], picked)

    def pick_section(self, start: str, end: str) -> "Text | None":
        """The lines after the one that has the pattern `start`, up to one that has `end`."""
        lines = self.lines()
        first = next((n for n, line in enumerate(lines) if re.search(start, line.string)), None)
        if first is None:
            return None
        section = takewhile(lambda line: not re.search(end, line.string), lines[first + 1 :])
        return Text.join(self.places[first], section)

    def without_lines(self, pattern: str) -> "Text":
        kept = [line for line in self.lines() if not re.search(pattern, line.string)]
        return Text.join(self.places[0], kept)

    def body(self) -> "Text":
        """Without its front matter."""
        return self.part(len(self.string) - len(split_front_matter(self.string).body))

    def trim(self) -> "Text":
        """Without empty lines at either end."""
        start = self.string.rfind("\n", 0, len(self.string) - len(self.string.lstrip())) + 1
        return self.part(start, len(self.string.rstrip()))

    def dedent(self) -> "Text":
        return Text(dedent(self.string), self.places).trim()

    def indent(self) -> "Text":
        return Text(indent(self.string, "    "), self.places)

    def edit(self, edits: Iterable["Edit"]) -> "Text":
        """Apply edits, in order. A Text is indented to stay in the list or quotation around it."""
        pieces, places, position = [], self.places[:1], 0
        for start, end, new in edits:
            first, last = self.row(start), self.row(end)
            pieces.append(self.string[position:start])
            places += self.places[self.row(position) + 1 : first + 1]
            if isinstance(new, Text):
                pieces.append(_hang(new.string, self._margin(start)))
                places[-1:] = new.places
            else:
                pieces.append(new)
                places += [self.places[min(first + n, last)] for n in range(1, new.count("\n") + 1)]
                if new.endswith("\n") or (not new and start == self.starts[first]):
                    places[-1] = self.places[last]
            position = end
        places += self.places[self.row(position) + 1 :]
        return Text("".join([*pieces, self.string[position:]]), places)

    def _margin(self, offset: int) -> str:
        start = self.starts[self.row(offset)]
        found = MARGIN.match(self.string, start, min(offset, start + 200))
        return re.sub(r"[^\t>]", " ", found[0]) if found else ""


def _hang(string: str, margin: str) -> str:
    """Put `margin` before each line but the first. The last one may yet be carried on."""
    first, *rest = string.split("\n")
    middle = [margin + line if line else margin.rstrip() for line in rest[:-1]]
    return "\n".join([first, *middle, *(margin + line for line in rest[-1:])])


Edit = tuple[int, int, Text | str]  # from, to, and what stands there instead
