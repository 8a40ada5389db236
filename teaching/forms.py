from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from accounts.forms import AdministratorForm
from courses.models import CourseClass, Lesson, Module
from teaching.rosters import MAX_BYTES, Roster, read_roster
from teaching.simulation import CLASS_NAME


class NoColons(forms.BaseForm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.label_suffix = ""


class ClassForm(NoColons, forms.ModelForm):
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


class RosterForm(NoColons, forms.Form):
    text = forms.CharField(
        label="Learners",
        help_text="One on each line: an email address, with or without a name.",
        required=False,
        strip=False,
        max_length=MAX_BYTES,
        widget=forms.Textarea({"rows": 4, "placeholder": "Ada Example, ada@example.org"}),
    )
    file = forms.FileField(
        label="Or a CSV file", required=False, widget=forms.FileInput({"accept": ".csv,.tsv,.txt"})
    )
    roster: Roster

    def clean_file(self) -> str:
        upload = self.cleaned_data["file"]
        if upload and upload.size > MAX_BYTES:
            raise ValidationError(f"{upload.name} is larger than 1 MB, the limit for a roster.")
        try:
            return upload.read().decode("utf-8-sig") if upload else ""
        except UnicodeDecodeError:
            raise ValidationError(f"{upload.name} is not UTF-8. Save it as “CSV UTF-8”.") from None

    def clean(self) -> None:
        if not self.errors:
            text, file = self.cleaned_data["text"], self.cleaned_data["file"]
            if text.strip() and file:
                raise ValidationError("Paste a list or choose a file, not both.")
            self.roster = read_roster(file or text)


class DueDatesForm(NoColons, forms.Form):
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
            elif name in self.data:
                self.course_class.due_dates.filter(module=module).delete()


class StaffForm(NoColons, forms.Form):
    email = forms.EmailField(label="Email address", max_length=254)

    def __init__(self, roles: list[tuple[str, str]], data: Any = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.fields["role"] = forms.ChoiceField(choices=roles)


class AllowanceForm(forms.Form):
    attempts = forms.IntegerField(min_value=0, max_value=1000, required=False)
    minutes = forms.IntegerField(min_value=0, max_value=1440, required=False)


class NewAccountForm(AdministratorForm):
    """The address is the invitation's."""

    email = None  # type: ignore[assignment]
