"""The works in a BibTeX file, as far as a reader needs them to find one."""

import re
from typing import NamedTuple
from unicodedata import normalize

from formats.to_markdown import escape_text

ENTRY = re.compile(r"(?m)^[ \t]*+@\w++\s*+\{\s*+([^,\s]++)\s*+,")
BRACED = r"(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+"
FIELD = re.compile(rf'\b(\w++)\s*+=\s*+(?:\{{({BRACED})\}}|"((?:[^"\\]|\\.)*+)"|(\w++))')
ACCENTS = {'"': "\u0308", "'": "\u0301", "`": "\u0300", "^": "\u0302", "~": "\u0303"}


class Work(NamedTuple):
    short: str  # such as "Fix and Hodges 1951"
    full: str


def read_works(source: str) -> dict[str, Work]:
    parts = ENTRY.split(source)
    return {key: _work(key, entry) for key, entry in zip(parts[1::2], parts[2::2], strict=True)}


def _work(key: str, entry: str) -> Work:
    fields = {name.lower(): "".join(values) for name, *values in FIELD.findall(entry[:20_000])}
    people = " ".join((fields.get("author") or fields.get("editor") or key).split()).split(" and ")
    names = [_plain(_surname(person)) for person in people]
    year = _plain(fields.get("year") or fields.get("date", "")[:4])
    short = " and ".join(names) if len(names) < 3 else f"{names[0]} et al."
    facts = [_plain(fields.get(x, "")) for x in ("title", "journal", "booktitle", "publisher")]
    address = fields.get("url") or (f"https://doi.org/{fields['doi']}" if "doi" in fields else "")
    parts = ["; ".join(map(_plain, people)), year, *facts, address]
    return Work(f"{short} {year}".strip()[:200], ". ".join(x.rstrip(".") for x in parts if x))


def _surname(person: str) -> str:
    if person.startswith("{") and person.endswith("}"):
        return person
    return person.partition(",")[0] if "," in person else person.rpartition(" ")[2]


def _plain(tex: str) -> str:
    tex = re.sub(r"""\\(["'`^~])\{?(\w)""", lambda found: found[2] + ACCENTS[found[1]], tex)
    tex = re.sub(r"\\[a-zA-Z]+|[\\{}]", "", tex).replace("---", "—").replace("--", "–")
    return escape_text(normalize("NFC", " ".join(tex.split())))
