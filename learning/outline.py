"""The list of a course's lessons. Every lesson page has it, and a template is ten times slower."""

from collections.abc import Mapping
from html import escape

from django.utils.safestring import SafeString, mark_safe

from courses.progress import Entry, Outline


def _item(entry: Entry, course_url: str, current: int | None) -> str:
    state = "complete" if entry.complete else "locked" if entry.locked else ""
    marks = ' aria-current="page"' if entry.id == current else ""
    words = f'<span class="sr-only"> ({state})</span>' if state else ""
    href = escape(f"{course_url}{entry.slug}/")
    return f'<li class="{state}"><a href="{href}"{marks}>{escape(entry.title)}{words}</a></li>'


def outline_html(
    outline: Outline,
    course_url: str,
    current: int | None = None,
    notes: Mapping[int, SafeString] | None = None,
) -> SafeString:
    """`notes` holds what to show under a module's title, by the module's id."""
    html = []
    for module in outline.modules:
        if title := module[0].module_title:
            tag = "p" if current else "h2"
            html.append(f'<{tag} class="module">{escape(title)}</{tag}>')
        html.append((notes or {}).get(module[0].module_id, ""))
        html += ["<ol>", *(_item(entry, course_url, current) for entry in module), "</ol>"]
    return mark_safe("".join(html))
