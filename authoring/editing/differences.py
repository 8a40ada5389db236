"""Comparing two texts of a lesson, and merging what two people did to one."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from typing import NamedTuple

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


class Edit(NamedTuple):
    change: Change
    side: str


@dataclass
class Stretch:
    """Old lines `start` to `end`, with the edits there that cannot be applied apart."""

    start: int
    end: int
    edits: list[Edit]

    def meets(self, change: Change) -> bool:
        """Edits that only touch belong together if both add there, or add the same line."""
        if change.start != self.end:
            return change.start < self.end
        return self.start == change.end or any(set(change.new) & set(self.edits[-1].change.new))


class Merged(NamedTuple):
    """Where two sides changed the same lines differently, each text keeps what it is named for."""

    clashes: list[int]  # the line of `both` at which each starts
    site: str
    files: str
    both: str


@dataclass(frozen=True)
class Row:
    """A line of a diff. Each of its pieces says whether it is what changed within the line."""

    kind: str  # "same", "removed", "added", or "gap" for lines left out
    number: int = 0
    pieces: tuple[tuple[str, bool], ...] = ()


def _shared_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    """Count the items that two lists have in common at their start, and then at their end."""
    head = len(list(takewhile(bool, map(eq, old, new))))
    tail = len(list(takewhile(bool, map(eq, reversed(old[head:]), reversed(new[head:])))))
    return head, tail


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


def merge_texts(base: str, site: str, files: str) -> Merged:
    """Apply two edits of one text, line by line. The editor's text counts as the `files`."""
    old = base.split("\n")
    edits = [Edit(change, "site") for change in changes_between(old, site.split("\n"))]
    edits += [Edit(change, "files") for change in changes_between(old, files.split("\n"))]
    texts: dict[str, list[str]] = {"site": [], "files": [], "both": []}
    clashes, done = [], 0
    for stretch in _stretches(edits):
        start, end, group = stretch.start, stretch.end, stretch.edits
        versions = {"site": old[start:end], "files": old[start:end]}
        for change, side in reversed(group):
            versions[side][change.start - start : change.end - start] = change.new
        if len(group) == 1 or versions["site"] == versions["files"]:
            versions = dict.fromkeys(texts, versions[group[0].side])
        else:
            versions["both"] = _one_after_the_other(versions["site"], versions["files"])
            clashes.append(len(texts["both"]) + start - done + 1)
        for side, lines in texts.items():
            lines += old[done:start] + versions[side]
        done = end
    return Merged(clashes, **{side: "\n".join(lines + old[done:]) for side, lines in texts.items()})


def _stretches(edits: list[Edit]) -> list[Stretch]:
    stretches: list[Stretch] = []
    for edit in sorted(edits):
        if stretches and stretches[-1].meets(edit.change):
            stretches[-1].edits.append(edit)
            stretches[-1].end = max(stretches[-1].end, edit.change.end)
        else:
            stretches.append(Stretch(edit.change.start, edit.change.end, [edit]))
    return stretches


def _one_after_the_other(first: list[str], second: list[str]) -> list[str]:
    """The lines that open and close both are written once."""
    head, tail = _shared_ends(first, second)
    return first[: len(first) - tail] + second[head:]
