"""The forms of an exercise: the request that "Run" sends, and the learner's code."""

from typing import Any

from django import forms
from django.template.defaultfilters import floatformat
from django.utils.translation import gettext as _

from playground import jsontext
from playground.exercises.blocks import MAX_CODE, Block
from playground.exercises.server_requests import read_send, setup_in
from playground.protocol import OLD_VERSION, VERSION
from playground.setups.checks import Keys, SetupError, with_values
from playground.setups.forms import json_object
from playground.setups.setup import NAMED_BY, request_keys

METHODS = [
    *NAMED_BY.values(),
    *("server/discover", "tools/list", "resources/list", "resources/templates/list"),
    *("prompts/list", "completion/complete", "subscriptions/listen"),
]
_CODE = {"spellcheck": "false", "autocapitalize": "off", "autocomplete": "off"}


class CodeForm(forms.Form):
    code = forms.CharField(required=False, strip=False)

    def clean_code(self) -> str:
        code = self.cleaned_data["code"].replace("\r\n", "\n")
        if len(code) > MAX_CODE:
            message = _("Your code can be at most %(limit)s characters long.")
            raise forms.ValidationError(message % {"limit": floatformat(MAX_CODE, "g")})
        return code


class SaveForm(CodeForm):
    stamp = forms.RegexField(r"^[a-z0-9]{1,20}\.[0-9]{8}$")
    base = forms.CharField(required=False)


class ObjectField(forms.CharField):
    def __init__(self, label: str, example: str) -> None:
        widget = forms.Textarea(_CODE | {"rows": 1, "placeholder": example})
        super().__init__(label=label, required=False, widget=widget)

    def prepare_value(self, value: Any) -> str:
        return jsontext.dumps(value) if isinstance(value, dict) else value

    def clean(self, value: Any) -> dict[str, Any] | None:
        if not (text := super().clean(value)):
            return None
        try:
            return json_object(text, str(self.label))
        except SetupError as error:
            raise forms.ValidationError(str(error)) from None


class RequestForm(forms.Form):
    method = forms.CharField(
        widget=forms.TextInput(_CODE), error_messages={"required": "The request needs a method."}
    )
    name = forms.CharField(label="Name or URI", required=False, widget=forms.TextInput(_CODE))
    arguments = ObjectField("Arguments", "{}")
    client = ObjectField("Extensions that the client declares", '{"com.example/name": {}}')
    meta = ObjectField("_meta", '{"progressToken": 1}')
    headers = ObjectField("Extra headers", '{"Authorization": "Bearer …"}')
    answer = ObjectField("Answer, if the server asks", '{"confirm": true}')
    version = forms.ChoiceField(choices=[(VERSION, VERSION), (OLD_VERSION, OLD_VERSION)])

    def __init__(self, block: Block, data: Any = None) -> None:
        assert block.request
        self.block = block
        self.first: Keys = block.request
        super().__init__(
            data, initial=_initial(self.first), auto_id=False, use_required_attribute=False
        )

    @property
    def folded(self) -> list[forms.BoundField]:
        return [self[name] for name in ("meta", "headers", "answer", "version")]

    @property
    def has_folded_values(self) -> bool:
        return any(field.value() not in (None, VERSION) for field in self.folded)

    def clean(self) -> dict[str, Any]:
        """Adds `request`, as the runner takes it."""
        given = self.cleaned_data
        if self.errors:
            return given
        keys = request_keys(given.pop("method"), given.pop("name"))
        keys |= with_values(given)
        kept = {"to"} if "answer" in keys else {"to", "action"}
        keys |= {key: self.first[key] for key in kept & self.first.keys()}
        try:
            return {"request": read_send(keys, self.block.servers)}
        except SetupError as error:
            raise forms.ValidationError(str(error)) from None


def _initial(keys: Keys) -> dict[str, Any]:
    setup = setup_in(keys)
    objects = {
        name: getattr(setup, name) or None for name in ("arguments", "client", "meta", "headers")
    }
    plain = {"method": setup.method, "name": setup.name, "version": setup.version}
    return plain | objects | {"answer": keys.get("answer")}
