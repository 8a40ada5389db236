"""What GIFT and Moodle XML both hold beside their questions: categories, and files."""

import mimetypes
import re
from collections.abc import Sequence
from html import unescape
from itertools import takewhile
from urllib.parse import unquote

from formats.banks.bank import MAX_PART_BYTES, TOO_LARGE
from markup.quiz import QuestionError
from markup.source import normalise

REFERENCE = re.compile(
    r"""(?<=")@@PLUGINFILE@@[^"<>\n]*|(?<=')@@PLUGINFILE@@[^'<>\n]*|@@PLUGINFILE@@[^\s"'<>)]*"""
)
PLAYER = re.compile(r"<(audio|video|iframe|object|embed)\s[^<>]*(?:src|data|controls)\b", re.I)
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


def image_address(name: str, data: str) -> str:
    """The address that holds a base64 image itself, or nothing for any other file."""
    kind = mimetypes.guess_type(name)[0] or ""
    return f"data:{kind};base64,{''.join(data.split())}" if kind.startswith("image/") else ""


def embed_images(text: str, images: dict[str, str], differences: list[str]) -> str:
    """Put in the addresses of `images`, which are by path, and note what cannot come along."""
    size = len(text)

    def address(reference: re.Match[str]) -> str:
        nonlocal size
        written = re.split("[?#]", unescape(reference[0]))[0].removeprefix("@@PLUGINFILE@@")
        path = unquote(written)
        if not images.get(path):
            name = path.lstrip("/")[:80]
            differences.append(f"Its file “{name}” did not come with it. Add that to the lesson.")
            return written.lstrip("/")
        size += len(images[path])
        if size > MAX_PART_BYTES:
            raise QuestionError(TOO_LARGE)
        return images[path]

    if player := PLAYER.search(text):
        differences.append(f"Its <{player[1].lower()}> does not play. Put a link in its place.")
    return REFERENCE.sub(address, text)
