"""JSON and headers as HTML. Pygments cannot mark a key, and would cost more than the calls."""

from collections.abc import Collection
from html import escape
from typing import Any

from django.utils.safestring import SafeString

from playground.jsontext import children, dumps

# An object or list of plain values stays on one line if it ends before this column.
WIDTH = 68
_INDENT = '<span class="pg-in">'


def json_html(value: Any, marks: Collection[str] = ()) -> SafeString:
    """Return JSON with each member whose key is in `marks` inside a `<mark>`.

    The stylesheet indents it, so that a long line wraps at its own depth.
    """
    return SafeString(_value(value, marks, 0))


def _value(value: Any, marks: Collection[str], depth: int, key: str = "") -> str:
    if not isinstance(value, dict | list):
        tag = "s" if isinstance(value, str) else "n"
        return f'<span class="pg-{tag}">{escape(dumps(value), quote=False)}</span>'
    if isinstance(value, dict):
        opening, closing = "{", "}"
        parts = [_member(name, item, marks, depth + 1) for name, item in value.items()]
    else:
        opening, closing = "[", "]"
        parts = [_value(item, marks, depth + 1) for item in value]
    flat = not any(isinstance(item, dict | list) and item for item in children(value))
    if not value or (flat and 2 * depth + len(key) + len(dumps(value)) < WIDTH):
        return opening + ", ".join(parts) + closing
    return opening + _INDENT + ",\n".join(parts) + "</span>" + closing


def _member(key: str, value: Any, marks: Collection[str], depth: int) -> str:
    name = f'<span class="pg-k">{escape(dumps(key), quote=False)}</span>'
    text = _value(value, marks, depth, key)
    if key not in marks:
        return f"{name}: {text}"
    return f"<mark>{name}</mark>: {text}" if _INDENT in text else f"<mark>{name}: {text}</mark>"


def headers_html(start: str, headers: list[tuple[str, str]], marks: Collection[str]) -> SafeString:
    lines = [f"<b>{escape(start)}</b>"]
    for name, value in headers:
        line = f'<span class="pg-k">{escape(name)}</span>: {escape(value)}'
        lines.append(f"<mark>{line}</mark>" if name.lower() in marks else line)
    return SafeString("\n".join(lines))
