"""Reading HTTP as it travelled. The site's own client records with this too."""

import re

import httpx2


def header_pairs(headers: httpx2.Headers) -> list[tuple[str, str]]:
    return [(name.decode("latin-1"), value.decode("latin-1")) for name, value in headers.raw]


def split_events(received: bytes) -> tuple[list[str], bytes]:
    """Return the whole server-sent events that have any data, and the start of the next."""
    *events, rest = re.split(rb"\r?\n\r?\n", received)
    texts = [event.decode(errors="replace") for event in events]
    return [text for text in texts if data_of(text)], rest


def data_of(event: str) -> str:
    lines = [line for line in event.split("\n") if line.startswith("data:")]
    return "\n".join(line.removeprefix("data:").strip() for line in lines)
