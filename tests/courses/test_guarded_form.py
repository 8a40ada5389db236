from datetime import date
from itertools import product
from urllib.parse import urlencode

import pytest
from django import forms
from django.http import QueryDict

from courses.forms import CLASH, GuardedForm

# Each field's three values, with how a browser sends them.
VALUES = {
    "text": [("a\nb", "a\r\nb"), ("", ""), ("c", "c")],
    "day": [(date(2027, 3, 1), "2027-03-01"), (None, ""), (date(2027, 4, 1), "2027-04-01")],
    "pick": [("x", "x"), ("y", "y"), ("z", "z")],
    "tick": [(True, "on"), (False, None)],
}
START = {name: values[0][0] for name, values in VALUES.items()}


class Example(GuardedForm, forms.Form):
    text = forms.CharField(required=False, widget=forms.Textarea)
    day = forms.DateField(required=False)
    pick = forms.ChoiceField(choices=[("x", "Ex"), ("y", "Why"), ("z", "Zed")])
    tick = forms.BooleanField(required=False)

    def clean_text(self):
        return self.cleaned_data["text"].replace("\r\n", "\n")


def post(opened, today, **typed):
    sent = {name: values[0][1] for name, values in VALUES.items()}
    sent |= {"seen": opened["seen"].value(), **typed}
    body = urlencode({name: value for name, value in sent.items() if value is not None})
    return Example(QueryDict(body), initial=today)


@pytest.mark.parametrize("name", VALUES)
def test_each_side_keeps_its_change_and_only_different_changes_clash(name):
    for (shown, _), (theirs, _), (mine, sent) in product(VALUES[name], repeat=3):
        form = post(Example(initial=START | {name: shown}), START | {name: theirs}, **{name: sent})

        if len({shown, theirs, mine}) == 3:
            assert set(form.errors) == {"__all__", name}
        else:
            assert form.is_valid()
            assert form.cleaned_data[name] == (theirs if mine == shown else mine)


def test_a_clash_shows_both_values_and_a_second_save_decides_it():
    today = START | {"pick": "y", "tick": False}
    refused = post(Example(initial=START), today, pick="z", text="mine")

    assert refused.errors == {"__all__": [CLASH], "pick": ["On the site this is now “Why”."]}
    assert [refused[name].value() for name in ("pick", "text", "tick")] == ["z", "mine", False]
    again = post(refused, today, pick="z", text="mine", tick=None)
    assert again.is_valid()
    assert again.changed_data == ["text", "pick"]


def test_a_field_that_the_page_did_not_have_is_left_alone():
    opened = Example(initial=START)
    del opened.fields["day"]
    form = post(opened, START, day=None)

    assert form.is_valid()
    assert form.cleaned_data["day"] == START["day"]


def test_a_post_without_a_state_is_applied_and_one_with_an_unknown_state_is_asked_about():
    assert post(Example(initial=START), START, pick="z", seen=None).is_valid()
    assert "pick" in post(Example(initial=START), START, pick="z", seen="0123").errors
