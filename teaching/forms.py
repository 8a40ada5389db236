from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from accounts.forms import AdministratorForm
from courses.forms import GuardedForm
from courses.models import CourseClass, Lesson, Module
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


class DueDatesForm(GuardedForm, NoColons, forms.Form):
    def __init__(self, course_class: CourseClass, data: Any = None) -> None:
        super().__init__(data)
        self.course_class = course_class
        live = Lesson.objects.live().filter(course_id=course_class.course_id)
        dates = dict(course_class.due_dates.values_list("module_id", "date"))
        self.modules = {
            f"due{m.pk}": m for m in Module.objects.filter(pk__in=live.values("module"))
        }
        for name, module in self.modules.items():
            self.fields[name] = forms.DateField(
                label=module.title or "Lessons outside a module",
                required=False,
                initial=dates.get(module.pk),
                input_formats=["%Y-%m-%d"],
                error_messages={"invalid": "Write the date as year-month-day, such as 2027-03-01."},
                widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
            )

    def save(self) -> None:
        for name, module in self.modules.items():
            if date := self.cleaned_data[name]:
                self.course_class.due_dates.update_or_create(module=module, defaults={"date": date})
            else:
                self.course_class.due_dates.filter(module=module).delete()


class StaffForm(NoColons, forms.Form):
    email = forms.EmailField(label="Email address", max_length=254)

    def __init__(self, roles: list[tuple[str, str]], data: Any = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.fields["role"] = forms.ChoiceField(choices=roles)


class NewAccountForm(AdministratorForm):
    """The address is the invitation's."""

    email = None  # type: ignore[assignment]
