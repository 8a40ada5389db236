"""JSON and sentences as HTML. Pygments cannot mark a key, and would cost more than the calls."""

import re
from collections.abc import Collection
from html import escape
from typing import Any

from django.utils.safestring import SafeString

from playground.jsontext import children, dumps

# An object or list of plain values stays on one line if it ends before this column.
WIDTH = 68


def json_html(value: Any, marks: Collection[str] = ()) -> SafeString:
    """Return indented JSON, with each member whose key is in `marks` inside a `<mark>`."""
    return SafeString(_value(value, marks, "\n"))


def _value(value: Any, marks: Collection[str], newline: str, key: str = "") -> str:
    if not isinstance(value, dict | list):
        tag = "s" if isinstance(value, str) else "n"
        return f'<span class="pg-{tag}">{escape(dumps(value), quote=False)}</span>'
    inner = f"{newline}  "
    if isinstance(value, dict):
        brackets = "{}"
        parts = [_member(name, item, marks, inner) for name, item in value.items()]
    else:
        brackets = "[]"
        parts = [_value(item, marks, inner) for item in value]
    flat = not any(isinstance(item, dict | list) and item for item in children(value))
    if not value or (flat and len(newline) + len(key) + len(dumps(value)) < WIDTH):
        return f"{brackets[0]}{', '.join(parts)}{brackets[1]}"
    return f"{brackets[0]}{inner}{f',{inner}'.join(parts)}{newline}{brackets[1]}"


def _member(key: str, value: Any, marks: Collection[str], newline: str) -> str:
    name = f'<span class="pg-k">{escape(dumps(key), quote=False)}</span>'
    text = _value(value, marks, newline, key)
    if key not in marks:
        return f"{name}: {text}"
    return f"<mark>{name}</mark>: {text}" if "\n" in text else f"<mark>{name}: {text}</mark>"


def headers_html(start: str, headers: list[tuple[str, str]], marks: Collection[str]) -> SafeString:
    lines = [f"<b>{escape(start)}</b>"]
    for name, value in headers:
        line = f'<span class="pg-k">{escape(name)}</span>: {escape(value)}'
        lines.append(f"<mark>{line}</mark>" if name.lower() in marks else line)
    return SafeString("\n".join(lines))


def sentence_html(text: str) -> SafeString:
    """Escape text, and set what is between backticks as code."""
    return SafeString(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))
