"""The guard that keeps a staff form, left open, from undoing someone else's work."""

from hashlib import sha256
from typing import Any
from urllib.parse import parse_qsl, urlencode

from django import forms
from django.http import QueryDict
from django.utils.text import normalize_newlines

CLASH = (
    "Nothing is saved yet: someone changed the same thing since you opened this page. "
    "Save again to replace their change with yours."
)


class GuardedForm(forms.BaseForm):
    """A form that changes only what its user changed.

    Its hidden field `seen` names the values that the page showed. When it comes back, a field
    that the user left alone takes today's value, and one that two people changed differently
    gets an error, once. A post without `seen` is taken to start from today's values.

    List it first among the bases and give it today's values as `initial` or `instance`. To
    save, read those values and validate in one transaction, after `lock_course`.
    """

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        # Called when it is needed, so it covers the fields that a subclass adds.
        self.fields["seen"] = forms.CharField(
            widget=forms.HiddenInput, required=False, initial=self._state
        )

    def full_clean(self) -> None:
        clashes = self._catch_up() if self.is_bound else []
        super().full_clean()
        if clashes:
            self.add_error(None, CLASH)
        for field in clashes:
            self.add_error(field.name, f"On the site this is now {_in_words(field)}.")

    def _guarded(self) -> list[forms.BoundField]:
        return [each for each in self if each.name != "seen" and not each.field.disabled]

    def _state(self) -> str:
        return urlencode({each.name: _digest(each, each.initial) for each in self._guarded()})

    def _catch_up(self) -> list[forms.BoundField]:
        """Bring the posted data up to today's values. Return the fields that clash."""
        seen = dict(parse_qsl(self["seen"].data or self._state()))
        assert isinstance(self.data, QueryDict)
        self.data = data = self.data.copy()
        clashes = []
        for field in self._guarded():
            typed, today = _digest(field, field.data), _digest(field, field.initial)
            shown = seen.get(field.name)
            not_on_the_page = shown is None and field.html_name not in data
            if typed == shown or not_on_the_page:
                data.setlist(field.html_name, _as_posted(field, field.initial))
            elif today not in (shown, typed):
                clashes.append(field)
        data[self["seen"].html_name] = self._state()
        return clashes


def _as_posted(field: forms.BoundField, value: Any) -> list[str]:
    """Return what a browser sends for a field that shows `value`."""
    widget = field.field.widget
    if isinstance(widget, forms.CheckboxInput):
        return ["on"] if value else []
    shown = widget.format_value(field.field.prepare_value(value))
    texts = shown if isinstance(shown, list) else [shown or ""]
    return [normalize_newlines(text) for text in texts]


def _digest(field: forms.BoundField, value: Any) -> str:
    return sha256(repr(_as_posted(field, value)).encode()).hexdigest()[:16]


def _in_words(field: forms.BoundField) -> str:
    texts = _as_posted(field, field.initial)
    if isinstance(field.field.widget, forms.CheckboxInput):
        return "ticked" if texts else "not ticked"
    labels = {str(value): label for value, label in getattr(field.field, "choices", [])}
    return ", ".join(f"“{labels.get(text, text)}”" for text in texts if text) or "empty"


def read_id(text: str) -> int:
    """Return the id in a field or an address, or 0, which no row has."""
    return int(text) if text.isdecimal() and len(text) < 19 else 0
