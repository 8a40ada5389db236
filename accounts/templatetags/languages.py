from functools import cache

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import get_language, get_language_bidi

register = template.Library()


@register.simple_tag
def reader_language() -> SafeString:
    """The attributes for Parley's own words where they stand inside an author's text."""
    return _attributes(get_language(), "rtl" if get_language_bidi() else "ltr")


@cache
def _attributes(language: str, direction: str) -> SafeString:
    return format_html('lang="{}" dir="{}"', language, direction)


@register.simple_tag
def author_language(language: str) -> str:
    """The attribute for an author's text among Parley's own words, if its language is known."""
    return format_html(' lang="{}"', language) if language else ""
