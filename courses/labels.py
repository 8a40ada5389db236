"""Putting the reader's words where stored HTML has the names of `markup.labels`."""

import re

from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import get_language, gettext

from markup.labels import LABELS

# Authors can write neither: their `<` is escaped, and their tags lose this attribute.
SHOWN = re.compile(r'<span data-label="(\w+)"></span>')
SPOKEN = re.compile(r'<(a|input) data-label="(\w+)"')


def fill_labels(html: str) -> SafeString:
    """`html` is safe already: a lesson, a question or a course's description."""
    if "data-label" in html:
        html = SPOKEN.sub(_spoken, SHOWN.sub(_shown, html))
    return SafeString(html)


def _shown(mark: re.Match[str]) -> str:
    # The lesson around it may be in another language.
    return format_html('<span lang="{}">{}</span>', get_language(), gettext(LABELS[mark[1]]))


def _spoken(mark: re.Match[str]) -> str:
    return format_html('<{} aria-label="{}"', mark[1], gettext(LABELS[mark[2]]))
