from typing import Any

from allauth.account.adapter import get_adapter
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


class DeleteForm(forms.Form):
    """Asks for the password or, of an account that has none, for its address."""

    password = forms.CharField(
        label=_("Your password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )
    email = forms.EmailField(label=_("Type your email address to confirm"))

    def __init__(self, user: User, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        self.user = user
        del self.fields["email" if user.has_usable_password() else "password"]

    def clean_password(self) -> None:
        # Wrong tries count towards the limit on signing in.
        if not get_adapter().reauthenticate(self.user, self.cleaned_data["password"]):
            raise forms.ValidationError(_("That is not this account’s password."))

    def clean_email(self) -> None:
        if self.cleaned_data["email"].lower() != self.user.email:
            raise forms.ValidationError(_("That is not this account’s address."))

    def clean(self) -> None:
        others = User.objects.filter(is_superuser=True, is_active=True).exclude(pk=self.user.pk)
        if self.user.is_superuser and not others.exists():
            raise forms.ValidationError(
                _("You are the only administrator. Name another one first.")
            )


class AdministratorForm(NameForm):
    email = forms.EmailField(max_length=254, widget=forms.EmailInput({"autocomplete": "email"}))
    password1 = forms.CharField(
        label=_("Password"),
        strip=False,
        validators=[validate_password],
        help_text=password_validators_help_text_html(),
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
