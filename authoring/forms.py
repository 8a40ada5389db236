import math
import re
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict

from authoring.files.names import free_slug
from authoring.files.state import digest_of
from authoring.publishing import read_source
from courses.models import Course, Lesson, Module
from courses.paths import CourseFiles
from markup.source import normalise


class TitleField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"max_length": 200, **options})

    def to_python(self, value: Any) -> str:
        return " ".join(normalise(value or "").split())


class AddressField(forms.SlugField):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"allow_unicode": True, "label": "Address", **options})

    def to_python(self, value: Any) -> str:
        return (value or "").strip().lower()

    def validate(self, value: str) -> None:
        super().validate(value)
        if value and not any(map(str.isalnum, value)):
            raise forms.ValidationError("An address needs at least one letter or digit.")


class ModuleField(forms.ModelChoiceField):
    """Not shown unless there is a choice."""

    def __init__(self, modules: QuerySet[Module], **options: Any) -> None:
        widget = forms.Select if modules.count() > 1 else forms.HiddenInput
        super().__init__(modules, empty_label=None, widget=widget, **options)

    def label_from_instance(self, obj: Module) -> str:
        return obj.title or "Untitled module"


class PlainForm(forms.BaseForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{"label_suffix": "", **kwargs})


class CourseForm(PlainForm, forms.ModelForm):
    title = TitleField()
    access = forms.ChoiceField(
        label="Who can read it",
        choices=Course.Access.choices,
        initial=Course.Access.INVITED,
        widget=forms.RadioSelect,
    )


class NewCourseForm(CourseForm):
    slug = AddressField(
        max_length=100,
        required=False,
        error_messages={"unique": "Another course has this address. Choose another."},
        help_text="The name in /courses/name/, which cannot be changed later. "
        "Leave it empty to use the title.",
    )

    class Meta:
        model = Course
        fields = ["title", "slug", "access"]

    def clean_slug(self) -> str:
        taken = Course.objects.values_list("slug", flat=True)
        title = self.cleaned_data.get("title", "")
        return self.cleaned_data["slug"] or free_slug(title, "course", set(taken))


class SettingsForm(CourseForm):
    description = forms.CharField(
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 8}),
        help_text="In Markdown. It opens the course's page.",
    )
    pass_mark = forms.FloatField(
        min_value=0, max_value=100, help_text="In percent, for every quiz that sets none itself."
    )
    sequential = forms.BooleanField(label="Open lessons one after another", required=False)
    topics = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="For exam readiness: a topic and its weight on each line, as in “Security: 24”.",
    )
    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    class Meta:
        model = Course
        fields = ["title", "description", "access", "pass_mark", "sequential", "topics"]

    def __init__(self, course: Course, data: QueryDict | None) -> None:
        # A copy, so that the page's heading never shows a title that was refused.
        super().__init__(data and data.copy(), instance=Course.objects.get(pk=course.pk))
        self.initial = {
            **self.initial,
            "topics": "\n".join(f"{name}: {weight:g}" for name, weight in course.topics.items()),
            "pass_mark": f"{course.pass_mark:g}",
        }
        self.initial["seen"] = digest_of(repr([self.initial[name] for name in self.Meta.fields]))

    def clean(self) -> None:
        """A page that was left open must not undo a co-author's change, or an import's."""
        super().clean()
        changed = [
            self[name]
            for name, value in self.cleaned_data.items()
            if value != getattr(self.instance, name, value)
        ]
        if changed and self.data.get("seen", self.initial["seen"]) != self.initial["seen"]:
            self.data["seen"] = self.initial["seen"]  # type: ignore[index]
            self.add_error(
                None,
                "The settings have changed since you opened this page. Check, then save again.",
            )
            for field in changed:
                self.add_error(field.name, f"On the site this is now “{field.initial}”.")

    def clean_description(self) -> str:
        source = normalise(self.cleaned_data["description"])
        self.document = read_source(source, "README.md", CourseFiles(self.instance))
        problems = [f"Line {error.line}: {error.message}" for error in self.document.errors]
        if self.document.questions or self.document.activities:
            problems.append("A description cannot hold questions or playgrounds. Use a lesson.")
        if problems:
            raise forms.ValidationError(problems)
        return source

    def clean_pass_mark(self) -> float:
        mark: float = self.cleaned_data["pass_mark"]
        if 0 < mark < 1:
            raise forms.ValidationError("Give a percentage, such as 80.")
        return mark

    def clean_topics(self) -> dict[str, float]:
        topics: dict[str, float] = {}
        for number, line in enumerate(self.cleaned_data["topics"].splitlines(), start=1):
            if not line.strip():
                continue
            name, _, weight = (part.strip() for part in " ".join(line.split()).rpartition(":"))
            digits = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?%?", weight)
            if not 0 < len(name) <= 200 or not digits or not 0 < float(digits[1]) < math.inf:
                problem = "Give a topic, a colon and a weight above 0, as in “Security: 24”."
                raise forms.ValidationError(f"Line {number}: {problem}")
            if name.casefold() in map(str.casefold, topics):
                raise forms.ValidationError(f"Line {number}: “{name}” is given twice. Remove one.")
            topics[name] = float(digits[1]) if "." in weight else int(digits[1])
        return topics


class NewLessonForm(PlainForm, forms.Form):
    title = TitleField(label="Title of a new lesson")

    def __init__(self, course: Course, data: QueryDict | None) -> None:
        super().__init__(data, auto_id="lesson-%s")
        modules = course.modules.filter(archived=False)
        self.fields["module"] = ModuleField(modules, required=False, initial=modules.last())


class NewModuleForm(PlainForm, forms.Form):
    title = TitleField(label="Title of a new module")


class ModuleForm(PlainForm, forms.ModelForm):
    title = TitleField(required=False, help_text="Without one, its lessons show no heading.")

    class Meta:
        model = Module
        fields = ["title"]


class LessonForm(PlainForm, forms.Form):
    title = TitleField(help_text="Changes the title in the lesson's text, for learners too.")
    slug = AddressField(max_length=200, help_text="Links to the old address keep working.")

    def __init__(self, lesson: Lesson, data: QueryDict | None) -> None:
        initial = {"title": lesson.title, "slug": lesson.slug, "module": lesson.module_id}
        super().__init__(data, initial=initial)
        self.lesson = lesson
        modules = lesson.course.modules
        offered = modules.filter(archived=False) | modules.filter(pk=lesson.module_id)
        self.fields["module"] = ModuleField(offered)

    def clean_slug(self) -> str:
        slug: str = self.cleaned_data["slug"]
        if other := self.lesson.course.lessons.exclude(pk=self.lesson.pk).filter(slug=slug).first():
            raise forms.ValidationError(f"“{other}” has this address. Choose another.")
        return slug


class PlaceForm(forms.Form):
    """Reads "lesson:module:before", which are ids. Without a lesson, the module moves."""

    before = forms.IntegerField(required=False)

    def __init__(self, course: Course, place: str) -> None:
        super().__init__(dict(zip(["lesson", "module", "before"], place.split(":"), strict=False)))
        lessons, modules = course.lessons, course.modules
        self.fields["lesson"] = forms.ModelChoiceField(
            lessons.filter(archived=False), required=False
        )
        self.fields["module"] = forms.ModelChoiceField(modules.filter(archived=False))
