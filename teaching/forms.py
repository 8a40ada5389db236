from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from accounts.forms import AdministratorForm
from courses.forms import GuardedForm
from courses.models import CourseClass
from teaching.simulation import CLASS_NAME


class NoColons(forms.BaseForm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.label_suffix = ""


class ClassForm(GuardedForm, NoColons, forms.ModelForm):
    """Give it an instance that has its course."""

    class Meta:
        model = CourseClass
        fields = ["name"]
        labels = {"name": "Class name"}

    def clean_name(self) -> str:
        name = " ".join(self.cleaned_data["name"].split())
        if name.casefold() == CLASS_NAME.casefold():
            raise ValidationError("That name is kept for simulated learners. Choose another.")
        if self.instance.course.classes.filter(name=name).exclude(pk=self.instance.pk).exists():
            raise ValidationError("This course already has a class of that name.")
        return name


class StaffForm(NoColons, forms.Form):
    email = forms.EmailField(label="Email address", max_length=254)

    def __init__(self, roles: list[tuple[str, str]], data: Any = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.fields["role"] = forms.ChoiceField(choices=roles)


class NewAccountForm(AdministratorForm):
    """The address is the invitation's."""

    email = None  # type: ignore[assignment]
