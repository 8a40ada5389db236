"""The part of a file that an include asks for."""

import re
from collections.abc import Iterable

from formats.tools.text import Text


def pick_lines(text: Text, ranges: Iterable[tuple[str, str]]) -> Text:
    """Each range has its first and last line, from 1. An empty one stands for that end."""
    lines = text.lines()
    picked = [lines[max(int(a or 1) - 1, 0) : int(b or len(lines))] for a, b in list(ranges)[:50]]
    return Text.join(text.places[0], [line for run in picked for line in run])


def pick_section(text: Text, start: str, end: str, marks: str) -> Text | None:
    """The lines between the patterns `start` and `end`, without those that have any of `marks`."""
    lines = text.lines()
    first = next((n for n, line in enumerate(lines) if re.search(start, line.string)), None)
    if first is None:
        return None
    after = (n for n in range(first + 1, len(lines)) if re.search(end, lines[n].string))
    kept = [x for x in lines[first : next(after, None)] if not re.search(marks, x.string)]
    return Text.join(text.places[first], kept)
