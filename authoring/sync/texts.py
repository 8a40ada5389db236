"""Merging two edits of one text, line by line."""

from dataclasses import dataclass
from typing import Literal

from authoring.editing.differences import Change, changes_between

Side = Literal["files", "site", "both"]
Edit = tuple[Change, Side]


@dataclass(frozen=True)
class Merged:
    text: str
    clashed: bool


def merge_texts(base: str, site: str, files: str, side: Side = "both") -> Merged:
    """Apply both edits. `side` says what stays where they change the same lines differently."""
    old = base.split("\n")
    edits: list[Edit] = [(change, "site") for change in changes_between(old, site.split("\n"))]
    edits += [(change, "files") for change in changes_between(old, files.split("\n"))]
    lines: list[str] = []
    done, clashed = 0, False
    for start, end, group in _overlapping(edits):
        versions = {"site": old[start:end], "files": old[start:end]}
        for change, author in reversed(group):
            versions[author][change.start - start : change.end - start] = change.new
        lines += old[done:start]
        if len(group) == 1 or versions["site"] == versions["files"]:
            lines += versions[group[0][1]]
        else:
            lines += (
                _both(versions["site"], versions["files"]) if side == "both" else versions[side]
            )
            clashed = True
        done = end
    return Merged("\n".join(lines + old[done:]), clashed)


def _overlapping(edits: list[Edit]) -> list[tuple[int, int, list[Edit]]]:
    """Edits that cannot be applied apart, with the stretch of old lines that they cover."""
    groups: list[tuple[int, int, list[Edit]]] = []
    for change, author in sorted(edits):
        if groups:
            start, end, group = groups[-1]
            # Edits that only touch belong together if both add there, or add the same line.
            repeats = any(set(change.new) & set(group[-1][0].new))
            if change.start < end or (change.start == end and (start == change.end or repeats)):
                group.append((change, author))
                groups[-1] = start, max(end, change.end), group
                continue
        groups.append((change.start, change.end, [(change, author)]))
    return groups


def _both(first: list[str], second: list[str]) -> list[str]:
    """One after the other, with the lines that open and close both written once."""
    changes = changes_between(first, second)
    head, tail = changes[0].start, first[changes[-1].end :]
    return first[: changes[-1].end] + second[head : len(second) - len(tail)] + tail
