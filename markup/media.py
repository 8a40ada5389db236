"""Video and audio. Each is written as an image, and nothing goes to another site before a press."""

import re
from html import escape, unescape
from posixpath import splitext
from typing import NamedTuple

from markup.pieces import opening_tag

PLAYERS = {
    **dict.fromkeys([".mp4", ".m4v", ".mov", ".webm", ".ogv"], "video"),
    **dict.fromkeys([".mp3", ".m4a", ".aac", ".wav", ".ogg", ".oga", ".opus", ".flac"], "audio"),
}
YOUTUBE = re.compile(
    r"(?:https?:)?//(?:youtu\.be/|(?:www\.|m\.)?youtube(?:-nocookie)?\.com/"
    r"(?:embed/|shorts/|live/|watch\?(?:[^#]*&)?v=))(?!videoseries)([\w-]{11})(?![\w-])",
    re.ASCII,
)
VIMEO = re.compile(
    r"(?:https?:)?//(?:player\.vimeo\.com/video|(?:www\.)?vimeo\.com)/([0-9]{1,12})"
    r"(?:(?:/|\?(?:[^#]*&)?h=)([0-9a-f]{6,20}))?"
)
START = re.compile(r"[?&#](?:t|start)=([0-9]{1,6})s?(?:&|$)")
# A page may frame these and nothing else from outside.
FRAME_ORIGINS = ["https://www.youtube-nocookie.com", "https://player.vimeo.com"]
TAG = re.compile(r"""<(\w+)((?:"[^"]*+"|'[^']*+'|[^<>"'])*+)>""")
ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"'>]++))""")


class Hosted(NamedTuple):
    site: str
    page: str
    player: str


def hosted_at(address: str) -> Hosted | None:
    start = int(found[1]) if (found := START.search(address)) else 0
    if video := YOUTUBE.match(address):
        page = f"https://www.youtube.com/watch?v={video[1]}&t={start}"
        return Hosted(
            "YouTube", page, f"{FRAME_ORIGINS[0]}/embed/{video[1]}?autoplay=1&start={start}"
        )
    if video := VIMEO.match(address):
        number, secret = video[1], video[2] or ""
        player = f"{FRAME_ORIGINS[1]}/video/{number}?autoplay=1&dnt=1&h={secret}#t={start}s"
        return Hosted("Vimeo", f"https://vimeo.com/{number}/{secret}", player)
    return None


def player_for(attrs: dict[str, str]) -> str:
    """Say whether an <img> stands for "video", "audio" or an "iframe", or is a picture."""
    address = attrs.get("src", "")
    if hosted_at(address):
        return "iframe"
    if address and attrs.get("data-player") in ("video", "audio", "iframe"):
        return attrs["data-player"]
    return PLAYERS.get(splitext(re.split("[?#]", address)[0])[1].lower(), "")


def as_image(html: str) -> str:
    """The <img> that stands for a whole <video>, <audio> or <iframe>, if that names its source."""
    tags = [(name.lower(), _attributes(written)) for name, written in TAG.findall(html)]
    sources = [attrs["src"] for name, attrs in tags if name != "track" and attrs.get("src")]
    if not sources:
        return ""
    player, outer = tags[0]
    captions = [attrs.get("src", "") for name, attrs in tags if name == "track"]
    attrs = {"src": sources[0], "alt": outer.get("title", ""), "data-player": player}
    if captions:
        attrs["data-captions"] = captions[0]
    return opening_tag("img", attrs)


def _attributes(written: str) -> dict[str, str]:
    return {name.lower(): unescape("".join(value)) for name, *value in ATTRIBUTE.findall(written)}


def player_html(player: str, address: str, title: str, captions: str = "") -> str:
    """`address` has passed the allow-list, and is resolved."""
    if hosted := hosted_at(address):
        link = f'href="{escape(hosted.page)}" data-player="{escape(hosted.player)}"'
        return f'<a class="embed" {link}><b>{escape(title)}</b> <small>{hosted.site}</small></a>'
    link = f'<a href="{escape(address)}">{escape(title or address)}</a>'
    if player == "iframe":
        return link
    preload = "metadata" if re.match("/(?!/)", address) else "none"
    label = f' aria-label="{escape(title)}"' if title else ""
    track = f'<track kind="captions" src="{escape(captions)}" default>' if captions else ""
    if track and player == "audio":  # which has no room to show captions
        player, label = "video", f'{label} class="sound"'
    opening = f'<{player} controls preload="{preload}" src="{escape(address)}"{label}>'
    return f"{opening}{track}{link}</{player}>"
