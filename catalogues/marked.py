"""Finding the text that is marked for translation."""

import io
import tomllib
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from django.utils.translation import templatize

from catalogues.files import ROOT

KEYWORDS = DEFAULT_KEYWORDS | {
    "gettext_lazy": None,
    "gettext_noop": None,
    "ngettext_lazy": DEFAULT_KEYWORDS["ngettext"],
    "pgettext_lazy": DEFAULT_KEYWORDS["pgettext"],
}


def marked_text() -> Catalog:
    catalogue = Catalog(project="Parley")
    for path in _sources():
        place = path.relative_to(ROOT).as_posix()
        source = io.BytesIO(_as_python(path).encode())
        found = extract("python", source, KEYWORDS, ["Translators:"], strip_comment_tags=True)
        for line, text, comments, context in found:
            catalogue.add(text, None, [(place, line)], auto_comments=comments, context=context)
    return catalogue


def _sources() -> Iterator[Path]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    for package in project["tool"]["mypy"]["packages"]:
        paths = sorted((ROOT / package).rglob("*.py"))
        yield from (path for path in paths if b"gettext" in path.read_bytes())
    yield from sorted(path for path in (ROOT / "templates").rglob("*") if path.is_file())


def _as_python(path: Path) -> str:
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".py":
        return text
    # As makemessages does. Only the calls are left, and their indentation would be an error.
    return "\n".join(line.lstrip() for line in templatize(text).splitlines())
