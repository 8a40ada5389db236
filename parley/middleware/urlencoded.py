"""Reading a long form. Python's decoder needs 80 times the size of one full of percent signs."""

from urllib.parse import unquote_to_bytes

from django.conf import settings
from django.core.exceptions import TooManyFieldsSent
from django.http import QueryDict

SLICE = 16 * 1024


def read_form(body: bytes) -> QueryDict:
    """Return what `QueryDict(body)` would, decoding a slice at a time."""
    if body.count(b"&") >= settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:
        raise TooManyFieldsSent
    fields = QueryDict(mutable=True)
    for pair in filter(None, body.split(b"&")):
        name, _, value = pair.partition(b"=")
        fields.appendlist(_decode(name), _decode(value))
    return fields


def _decode(text: bytes) -> str:
    decoded = bytearray()
    start = 0
    while start < len(text):
        end = start + SLICE
        # Cut before a percent sign, never within the two digits that follow one.
        if (percent := text.rfind(b"%", end - 2, end)) != -1:
            end = percent
        decoded += unquote_to_bytes(text[start:end].replace(b"+", b" "))
        start = end
    return decoded.decode(errors="replace")
