"""What a file's name says: its kind, its place in the order, its slug and a title."""

import re
from collections import Counter
from collections.abc import Container
from functools import lru_cache
from itertools import count
from posixpath import basename, dirname, splitext

from django.utils.text import slugify

from formats.paths import INDEX_FILES
from markup.source import normalise

BANK = "quiz.json"
INDEX = re.compile(rf"(?:^|/)(?:{'|'.join(map(re.escape, INDEX_FILES))})$", re.I)
NUMBER = re.compile(r"^\d++(?:[._-]\d++(?=[ ._-]))*+[ ._)-]++(?=\w)")


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown", ".mdx"))


def is_index(path: str) -> bool:
    """Whether a file stands for its folder, as a README.md does."""
    return bool(INDEX.search(path))


def home_of(path: str) -> str:
    """The folder that a lesson's file belongs to."""
    return INDEX.sub("", path) if is_index(path) else dirname(path)


def name_of(path: str) -> str:
    return (basename(home_of(path)) if is_index(path) else "") or splitext(basename(path))[0]


@lru_cache(maxsize=10_000)
def natural_key(path: str) -> list[list[str | int]]:
    """Sorts 2 before 10, and an index file before the rest of its folder."""
    stem = home_of(path) if is_index(path) else splitext(path)[0]
    return [
        [int(run) if n % 2 else run for n, run in enumerate(re.split(r"(\d+)", part.casefold()))]
        for part in stem.split("/")
    ]


def title_from(name: str) -> str:
    words = " ".join(re.split(r"[\s_-]+", NUMBER.sub("", normalise(name)))).strip()
    return (words[:1].upper() + words[1:])[:200]


def slug_from(name: str, length: int = 180) -> str:
    return slugify(re.sub("[./]", "-", name), allow_unicode=True)[:length]


def free_slug(title: str, fallback: str, taken: Container[str]) -> str:
    """A slug for a title, numbered if it has to be."""
    return unused(slug_from(title, 60).strip("-") or fallback, taken)


def is_slug(text: str) -> bool:
    return bool(re.fullmatch(r"[-\w]+", text)) and text != "-"


def slugs_of(paths: list[str]) -> dict[str, str]:
    """Each lesson's shortest slug that no other lesson would share."""
    options = {path: _slug_options(path) for path in paths}
    claims = Counter(claim for slugs in options.values() for claim in enumerate(slugs))
    taken: dict[str, str] = {}
    for path, slugs in options.items():
        free = (slug for rank, slug in enumerate(slugs) if claims[rank, slug] == 1)
        taken[unused(next(free, slugs[-1]), taken)] = path
    return {path: slug for slug, path in taken.items()}


def _slug_options(path: str) -> list[str]:
    name = name_of(path)
    folder = dirname(home_of(path)) if is_index(path) else dirname(path)
    short = NUMBER.sub("", name)
    names = [short, name, f"{NUMBER.sub('', basename(folder))}/{short}", f"{folder}/{name}"]
    return [slug_from(name) or "lesson" for name in names]


def unused(name: str, taken: Container[str]) -> str:
    """`name`, or else the first of name-2, name-3 and so on that is free."""
    stem, suffix = splitext(name)
    numbered = (f"{stem}-{number}{suffix}" for number in count(2))
    return name if name not in taken else next(n for n in numbered if n not in taken)
