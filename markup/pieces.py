"""What rendered Markdown is cut into, and the tags of HTML that Parley has written itself.

Those have each value in double quotes, so a regular expression reads them exactly.
"""

import re
from dataclasses import dataclass
from html import escape, unescape

from markup.document import Activity

HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
ATTRIBUTE = re.compile(r' ([\w-]+)="([^"]*)"')


@dataclass
class Piece:
    """A tag, some text or a filled slot. `text` is what a reader sees of it."""

    html: str
    text: str = ""
    tag: str = ""
    id: str = ""
    code: bool = False  # or a formula or a diagram, none of which is prose


@dataclass(frozen=True)
class Quiz:
    """The text between a pair of quiz tags, and the settings in the first."""

    text: str
    settings: str
    line: int


Slot = Piece | Quiz | Activity


def attributes_in(written: str) -> dict[str, str]:
    return {name: unescape(value) for name, value in ATTRIBUTE.findall(written)}


def opening_tag(name: str, attrs: dict[str, str]) -> str:
    listed = "".join(f' {key}="{escape(value)}"' for key, value in attrs.items())
    return f"<{name}{listed}>"
