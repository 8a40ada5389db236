"""Merging two edits of one text line by line, as git does."""

from dataclasses import dataclass
from typing import Literal

from authoring.editing.differences import Change, changes_between

Side = Literal["files", "site", "both"]


@dataclass(frozen=True)
class Merged:
    text: str
    clashed: bool


def merge_texts(base: str, site: str, files: str, side: Side = "both") -> Merged:
    """Apply both edits. `side` says what stays where they differ on lines that touch."""
    old = base.split("\n")
    on_site = changes_between(old, site.split("\n"))
    in_files = changes_between(old, files.split("\n"))
    lines: list[str] = []
    done, clashed = 0, False
    for start, end in _stretches(on_site + in_files):
        before = old[start:end]
        first, second = _edited(old, start, end, on_site), _edited(old, start, end, in_files)
        lines += old[done:start]
        if first in (before, second):
            lines += second
        elif second == before:
            lines += first
        else:
            lines += {"site": first, "files": second, "both": _both(first, second)}[side]
            clashed = True
        done = end
    return Merged("\n".join(lines + old[done:]), clashed)


def _stretches(changes: list[Change]) -> list[tuple[int, int]]:
    """The runs of old lines that are changed, with those that touch joined into one."""
    stretches: list[tuple[int, int]] = []
    for change in sorted(changes):
        start, end = change.start, change.end
        if stretches and start <= stretches[-1][1]:
            start, reached = stretches.pop()
            end = max(end, reached)
        stretches.append((start, end))
    return stretches


def _edited(old: list[str], start: int, end: int, changes: list[Change]) -> list[str]:
    lines = old[start:end]
    for change in reversed(changes):
        if start <= change.start <= end:
            lines[change.start - start : change.end - start] = change.new
    return lines


def _both(first: list[str], second: list[str]) -> list[str]:
    """One after the other, with the lines that open and close both written once."""
    changes = changes_between(first, second)
    tail = len(first) - changes[-1].end
    return (
        first[: changes[-1].end]
        + second[changes[0].start : len(second) - tail]
        + first[changes[-1].end :]
    )
