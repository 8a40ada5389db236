"""Moodle's categories, as a bank's title and headings."""

import re
from collections.abc import Sequence
from itertools import takewhile

from markup.source import normalise

# Every path starts with its context, such as $course$, and a root that Moodle never shows.
ROOT = re.compile(r"\A(?:\$\w+\$(?:/|\Z))?(?:top(?:/(?!/)|\Z))?")


def name_categories(paths: Sequence[str]) -> tuple[str, dict[str, str]]:
    """The title that the questions' categories share, and a heading for each of several."""
    names = {path: _names(path) for path in paths}
    levels = zip(*names.values(), strict=False)
    shared = [level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels)]
    headings = {path: " / ".join(own[len(shared) :]) for path, own in names.items()}
    return shared[-1] if shared else "", headings


def _names(path: str) -> list[str]:
    """Two slashes are one that belongs to a name."""
    path = ROOT.sub("", " ".join(normalise(path).split()))
    names = (name.replace("//", "/").strip() for name in re.findall("(?://|[^/])+", path))
    return [name.removeprefix("Default for ") for name in names if name]
