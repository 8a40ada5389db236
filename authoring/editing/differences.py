"""Comparing two texts of a lesson, and combining what two people did to one."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

from markup.source import normalise

# difflib's time grows with the square of its input. Longer stretches count as one change.
MAX_COMPARED = 4000
CONTEXT_LINES = 3


@dataclass(frozen=True, order=True)
class Change:
    """Items `start` to `end` of the old sequence give way to `new`."""

    start: int
    end: int
    new: list[str]


@dataclass(frozen=True)
class Row:
    """A line of a diff. Each of its pieces says whether it is what changed within the line."""

    kind: str  # "same", "removed", "added", or "gap" for lines left out
    number: int = 0
    pieces: tuple[tuple[str, bool], ...] = ()


def _shared_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    """Count the items that two lists have in common at their start, and then at their end."""
    head = sum(takewhile(bool, map(eq, old, new)))
    return head, sum(takewhile(bool, map(eq, reversed(old[head:]), reversed(new[head:]))))


def changes_between(old: list[str], new: list[str]) -> list[Change]:
    head, tail = _shared_ends(old, new)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(old), len(new)) > MAX_COMPARED:
        return [Change(head, head + len(old), new)]
    return [
        Change(head + start, head + end, new[first:last])
        for tag, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]


def _lines(text: str) -> list[str]:
    return normalise(text).split("\n") if text else []


def _marked(line: str, other: str) -> tuple[tuple[str, bool], ...]:
    """Mark what differs from the line's other version, if they have much in common."""
    if not other:
        return ((line, False),)
    words, others = re.split(r"\b", line), re.split(r"\b", other)
    head, tail = _shared_ends(words, others)
    end = len(words) - tail
    if (head + tail) * 3 < len(words):
        return ((line, False),)
    pieces = (words[:head], False), (words[head:end], True), (words[end:], False)
    return tuple((text, changed) for part, changed in pieces if (text := "".join(part)))


def _block(kind: str, first: int, lines: list[str], others: list[str]) -> list[Row]:
    return [
        Row(kind, first + index + 1, _marked(line, others[index] if index < len(others) else ""))
        for index, line in enumerate(lines)
    ]


def compare(before: str, after: str) -> list[Row]:
    """Return the changed lines with a few around them. Equal texts give no rows."""
    old = _lines(before)
    changes = changes_between(old, _lines(after))
    rows: list[Row] = []
    shown = shift = 0
    for index, change in enumerate(changes):
        lead = max(shown, change.start - CONTEXT_LINES)
        if lead > shown:
            rows.append(Row("gap"))
        removed = old[change.start : change.end]
        rows += _block("same", lead + shift, old[lead : change.start], [])
        rows += _block("removed", change.start, removed, change.new)
        rows += _block("added", change.start + shift, change.new, removed)
        shift += len(change.new) - len(removed)
        following = changes[index + 1].start if index + 1 < len(changes) else len(old)
        shown = min(following, change.end + CONTEXT_LINES)
        rows += _block("same", change.end + shift, old[change.end : shown], [])
    return rows


def combine(base: str, theirs: str, mine: str) -> tuple[str, list[int]]:
    """Apply both sides' changes to `base`.

    Where both changed the same lines, both versions are kept. Also returns the line at which
    each such place starts.
    """
    old = _lines(base)
    changes = changes_between(old, _lines(theirs))
    changes += [change for change in changes_between(old, _lines(mine)) if change not in changes]
    lines: list[str] = []
    overlaps: list[int] = []
    done, previous = 0, 0
    for change in sorted(changes, key=lambda change: change.start):
        if change.start < done:
            overlaps.append(previous + 1)
        lines += old[done : change.start]
        previous = len(lines)
        lines += change.new
        done = max(done, change.end)
    return "\n".join(lines + old[done:]), sorted(set(overlaps))
