from functools import cache
from typing import Any
from zoneinfo import available_timezones

from allauth.account.adapter import get_adapter
from django import forms
from django.http import QueryDict
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from courses.cache import fragment
from courses.models import Lesson
from learning.models import ProblemReport
from quizzes.models import QuestionVersion


@cache
def time_zones() -> list[tuple[str, str]]:
    names = sorted(name for name in available_timezones() if "/" in name)
    return [("", "UTC"), *((name, name.replace("_", " ")) for name in names)]


class TimeZoneSelect(forms.Select):
    """Django renders a template for each option, and there are 500 time zones."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        context = {"name": name, "value": value, "attrs": attrs, "choices": time_zones()}
        return fragment("learning/time_zones.html", context)


class ProfileForm(forms.ModelForm):
    time_zone = forms.ChoiceField(
        label=_("Time zone"), choices=time_zones, required=False, widget=TimeZoneSelect
    )

    class Meta:
        model = User
        fields = ["name", "time_zone"]
        labels = {"name": _("Name")}
        help_texts = {"name": _("Your instructors see it, and it goes on your certificates.")}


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


class ProblemForm(forms.ModelForm):
    place = forms.ChoiceField(label=_("Where is it?"), required=False)
    text = forms.CharField(
        label=_("What is wrong?"),
        max_length=1000,
        widget=forms.Textarea({"rows": 5, "dir": "auto"}),
    )

    class Meta:
        model = ProblemReport
        fields = ["place", "text"]

    def __init__(self, lesson: Lesson, named: QueryDict, data: QueryDict | None) -> None:
        """`named` may give the `question` version or the `revision` that the page showed."""
        versions = QuestionVersion.objects.filter(revision__lesson=lesson)
        version = versions.filter(pk=_id(named.get("question", ""))).first()
        seen = lesson.revisions.filter(pk=_id(named.get("revision", ""))).only("id").first()
        report = ProblemReport(lesson=lesson, version=version)
        report.revision_id = version.revision_id if version else (seen or lesson.live_revision).pk
        super().__init__(data, instance=report, label_suffix="")
        headings = [heading["text"] for heading in lesson.live_revision.headings]
        if version or not headings:
            del self.fields["place"]
        else:
            places = [("", _("The lesson as a whole")), *((text, text) for text in headings)]
            self.fields["place"].choices = places  # type: ignore[attr-defined]


def _id(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 19 else 0
