from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import get_language, get_language_bidi

register = template.Library()


@register.simple_tag
def reader_language() -> SafeString:
    """The attributes for Parley's own words where they stand inside an author's text."""
    direction = "rtl" if get_language_bidi() else "ltr"
    return format_html('lang="{}" dir="{}"', get_language(), direction)
