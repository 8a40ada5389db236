from typing import Any

from allauth.account.adapter import get_adapter
from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from courses.models import Course, CourseClass, Role
from lti.models import Identity


class ConnectForm(forms.Form):
    email = forms.EmailField(label=_("Email address"))
    password = forms.CharField(label=_("Password"), strip=False, widget=forms.PasswordInput)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST if request.method == "POST" else None, label_suffix="")
        self.request = request

    def clean(self) -> None:
        if self.errors:
            return
        # Wrong tries count towards the limit on signing in.
        adapter = get_adapter(self.request)
        self.account = adapter.authenticate(self.request, **self.cleaned_data)
        if not (self.account and self.account.is_active):
            raise adapter.validation_error("email_password_mismatch")


class ClassForm(forms.Form):
    ready = forms.ModelChoiceField(
        CourseClass.objects.none(), label="Class", required=False, empty_label="A new class"
    )
    name = forms.CharField(label="Name of the new class", max_length=90)

    def __init__(self, data: Any, course: Course, identity: Identity, name: str) -> None:
        super().__init__(data, initial={"name": name}, label_suffix="")
        # A class that has learners is not an LMS's to take, whoever it says is asking.
        taught = course.classes.filter(roles__user=identity.user, roles__kind=Role.Kind.INSTRUCTOR)
        ready = taught.filter(lms_link=None).exclude(roles__kind=Role.Kind.LEARNER)
        self.fields["ready"].queryset = ready  # type: ignore[attr-defined]
        if not ready:
            del self.fields["ready"]
