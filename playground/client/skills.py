"""Skills: reading a file as a host must, checked against the skill's entry."""

import hashlib
import re
from typing import Any

import yaml

from playground.client.runs import Run
from playground.exchanges import Exchange, Outcome, Verdict
from playground.jsontext import children, dig, dig_text
from playground.protocol import SKILLS

_FRONTMATTER = re.compile(r"---\r?\n(.*?)^---\r?$", re.DOTALL | re.MULTILINE)


def can_check(run: Run, uri: str) -> bool:
    return uri.startswith("skill://") and SKILLS in (run.advertised or ())


def verdict_on(reading: Exchange, entries: list[Any]) -> Verdict | None:
    """Judge a file that was read, if one of the skills' entries lists it."""
    verdicts = (
        check(entry, reading.name, dig_text(content, "text"))
        for content in children(reading.result.get("contents"))
        for entry in entries
    )
    return next(filter(None, verdicts), None)


def check(entry: Any, uri: str, text: str) -> Verdict | None:
    """Compare a file with a skill's entry. Returns None if the entry does not list it."""
    listed = next((f for f in children(dig(entry, "resources")) if dig(f, "uri") == uri), None)
    if listed is None:
        return None
    data = text.encode()
    found = {"size": len(data), "digest": f"sha256:{hashlib.sha256(data).hexdigest()}"}
    for key, value in found.items():
        if listed.get(key) != value:
            return _differs(key, f"is `{value}`, but the skill's entry gives `{listed.get(key)}`")
    checked = "size and digest"
    if uri == entry.get("uri"):
        if _frontmatter(text) != entry.get("frontmatter", {}):
            return _differs("frontmatter", "is not what the skill's entry gives")
        checked = "size, digest and frontmatter"
    sentence = (
        f"The file's {checked} match the skill's entry, which shows that it is the listed file, "
        "not that it is safe."
    )
    return Verdict(Outcome.VERIFIED, sentence, ("size", "digest", "frontmatter"))


def _differs(key: str, how: str) -> Verdict:
    return Verdict(Outcome.TAMPERED, f"The file's {key} {how}, so a host must not use it.", (key,))


def _frontmatter(text: str) -> Any:
    try:
        return yaml.safe_load(match[1]) if (match := _FRONTMATTER.match(text)) else None
    except (yaml.YAMLError, ValueError):
        return None
