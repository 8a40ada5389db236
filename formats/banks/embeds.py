"""The images and other files that a Moodle text refers to."""

import mimetypes
import re
from html import unescape
from urllib.parse import unquote

from formats.banks.bank import MAX_PART_BYTES
from markup.quiz import QuestionError

REFERENCE = re.compile(
    r"""(?<=")@@PLUGINFILE@@[^"<>\n]*|(?<=')@@PLUGINFILE@@[^'<>\n]*|@@PLUGINFILE@@[^\s"'<>)]*"""
)
PLAYER = re.compile(r"<(audio|video|iframe|object|embed)\s[^<>]*(?:src|data|controls)\b", re.I)
TOO_LARGE = "With its images it is larger than a lesson can be. Make them smaller."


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
