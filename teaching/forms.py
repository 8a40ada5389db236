"""The forms for classes, staff, allowances and grading rules."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from accounts.forms import AdministratorForm
from courses.forms import GuardedForm
from courses.models import CourseClass
from learning.grades import Scheme
from learning.models import CertificateRule, Drop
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


class AttemptsForm(forms.Form):
    attempts = forms.IntegerField(min_value=0, max_value=10_000)


class MinutesForm(GuardedForm, forms.Form):
    minutes = forms.IntegerField(min_value=0, max_value=1440)


class GradeRulesForm(GuardedForm, forms.Form):
    def __init__(self, scheme: Scheme, data: QueryDict | None = None) -> None:
        super().__init__(data, label_suffix="")
        self.scheme, self.course = scheme, scheme.course
        sizes = {module_id: len(quizzes) for module_id, quizzes in scheme.droppable.items()}
        modules = self.course.modules.filter(pk__in=sizes)
        self.modules = [each for each in modules if sizes[each.pk] > 1 or each.pk in scheme.drops]
        for module in self.modules:
            name = f"“{module.title}”" if module.title else "the lessons outside a module"
            self.fields[f"drop{module.pk}"] = forms.IntegerField(
                label=f"Lowest scores to drop, of the {sizes[module.pk]} in {name}",
                initial=scheme.drops.get(module.pk, 0),
                min_value=0,
                max_value=max(sizes[module.pk] - 1, scheme.drops.get(module.pk, 0)),
                required=False,
            )
        rule = CertificateRule.objects.filter(course=self.course).first()
        self.fields["certificate"] = forms.FloatField(
            label="Grade that a certificate needs, in percent",
            help_text="Leave it empty to ask only that every lesson is complete.",
            initial=rule and f"{rule.grade:g}",
            min_value=0,
            max_value=100,
            required=False,
        )

    def save(self) -> None:
        for module in self.modules:
            Drop.objects.filter(module=module).delete()
            if count := self.cleaned_data[f"drop{module.pk}"]:
                Drop.objects.create(module=module, count=count)
        CertificateRule.objects.filter(course=self.course).delete()
        if grade := self.cleaned_data["certificate"]:
            CertificateRule.objects.create(course=self.course, grade=grade)
