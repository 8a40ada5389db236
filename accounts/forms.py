from django import forms
from django.contrib.auth.password_validation import (
    password_validators_help_text_html,
    validate_password,
)
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from accounts.languages import chosen_language
from accounts.models import User


class NameForm(forms.Form):
    """What Parley adds to allauth's sign-up forms."""

    name = forms.CharField(
        label=_("Name"),
        max_length=150,
        required=False,
        help_text=_("Your instructors see it, and it goes on your certificates."),
        widget=forms.TextInput(attrs={"autocomplete": "name"}),
    )
    field_order = ["name", "email", "password1"]

    def signup(self, request: HttpRequest, user: User) -> None:
        user.name = self.cleaned_data["name"]
        user.language = chosen_language(request)
        user.save(update_fields=["name", "language"])
        vars(request)["signed_up"] = user  # so that what they did as a visitor can follow


class AdministratorForm(NameForm):
    email = forms.EmailField(max_length=254, widget=forms.EmailInput({"autocomplete": "email"}))
    password1 = forms.CharField(
        label=_("Password"),
        strip=False,
        validators=[validate_password],
        help_text=password_validators_help_text_html(),
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
