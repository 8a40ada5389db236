import json
import re
from html import escape

from django import template
from django.utils.safestring import SafeString

from markup.code import highlight
from playground.jsontext import dumps
from playground.setups.forms import json_field

register = template.Library()
register.filter("json", dumps)
register.filter(json_field)

WIDTH = 60  # of a literal on one line
_TEXT_OR_CONSTANT = re.compile(r'"(?:\\.|[^"\\])*"|true|false|null')
_IN_PYTHON = {"true": "True", "false": "False", "null": "None"}


@register.filter
def sentence(text: str) -> SafeString:
    """Escape text, and set what is between backticks as code."""
    return SafeString(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


@register.filter
def highlighted(code: str, language: str) -> SafeString:
    return SafeString(highlight(code.strip(), language))


@register.filter
def ts(value: object, depth: int = 0, indent: str = "  ") -> str:
    """Write a JSON value as TypeScript. All that a learner typed enters a listing through here."""
    text = dumps(value)
    if len(text) > WIDTH:
        text = json.dumps(value, ensure_ascii=False, indent=indent)
    return text.replace("\n", "\n" + indent * depth)


@register.filter
def py(value: object, depth: int = 0) -> str:
    """The same as Python."""
    text = ts(value, depth, indent="    ")
    return _TEXT_OR_CONSTANT.sub(lambda found: _IN_PYTHON.get(found[0], found[0]), text)
