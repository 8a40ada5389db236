"""The forms of the authors' pages."""

import math
import re
from datetime import date
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict
from yaml import ScalarNode

from authoring.course_history import keep_cover, keep_description
from authoring.editing.inserts import PICTURES, is_picture, upload_path
from authoring.editing.outline import moved_since
from authoring.publishing import describe_course, read_source
from courses.assets import store_asset
from courses.forms import GuardedForm
from courses.links import CourseFiles
from courses.models import Course, Lesson, Module
from courses.schedule.windows import first_day
from formats.folders.config import SETTINGS
from formats.folders.names import free_slug
from formats.paths import MAX_ASSET_BYTES, PICTURE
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

    def to_python(self, value: Any) -> Module | None:
        try:
            return super().to_python(value)
        except forms.ValidationError:
            self.widget = forms.Select()
            self.widget.choices = self.choices
            message = "That module is no longer in the outline. Choose another."
            raise forms.ValidationError(message) from None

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


class CopyForm(NewCourseForm):
    access = None  # type: ignore[assignment]
    starts_on = forms.DateField(
        label="First day of the new term",
        input_formats=["%Y-%m-%d"],
        widget=forms.DateInput({"type": "date"}),
    )
    close_old = forms.BooleanField(
        label="Keep the old course for its staff and classes only",
        help_text="Otherwise the new term’s learners can take its quizzes, and see their keys.",
        initial=True,
        required=False,
    )

    class Meta:
        model = Course
        fields = ["title", "slug"]

    def __init__(self, course: Course, data: QueryDict | None = None) -> None:
        super().__init__(data, initial={"title": course.title})
        self.began = first_day(course)
        if self.began is None or course.access == Course.Access.INVITED:
            del self.fields["close_old"]
        if self.began is None:
            del self.fields["starts_on"]
        else:
            self.fields["starts_on"].help_text = (
                f"The schedule began on {self.began:%A}, {self.began.day} {self.began:%B %Y}. "
                "Every time moves by the same number of days, and keeps its hour."
            )

    def clean_slug(self) -> str:
        """A taken address is refused, not numbered, so a second press makes no second copy."""
        title = self.cleaned_data.get("title", "")
        return self.cleaned_data["slug"] or free_slug(title, "course", set())

    def clean_starts_on(self) -> date:
        day = self.cleaned_data["starts_on"]
        if not 2000 <= day.year <= 2200:
            raise forms.ValidationError("Write the year with four digits, such as 2027.")
        if self.began and day < self.began:
            # The copy's quizzes would close first, and then be open to the old term's learners.
            raise forms.ValidationError("The new term cannot start before the old one did.")
        return day


class SettingsForm(GuardedForm, CourseForm):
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

    language = forms.CharField(
        required=False,
        help_text="The tag of the language that it is written in, such as ar or pt-BR.",
    )
    cover = forms.ChoiceField(label="Cover picture", required=False)
    new_cover = forms.FileField(label="Or upload a cover", required=False)
    field_order = ["title", "description", "language", "cover", "new_cover"]
    uploaded = b""

    class Meta:
        model = Course
        fields = [*SETTINGS, "description"]

    def __init__(self, course: Course, data: QueryDict | None, files: Any) -> None:
        # Read again, under the lock. The page's heading then never shows a refused title.
        course = Course.objects.get(pk=course.pk)
        super().__init__(data, files, instance=course)
        paths = course.assets.filter(removal=None).order_by("path").values_list("path", flat=True)
        pictures = [(path, path) for path in paths if PICTURE.search(path)]
        self.fields["cover"].choices = [("", "None"), *pictures]  # type: ignore[attr-defined]
        self.initial = {
            **self.initial,
            "topics": "\n".join(f"{name}: {weight:g}" for name, weight in course.topics.items()),
            "pass_mark": f"{course.pass_mark:g}",
        }

    def clean_description(self) -> str:
        source = normalise(self.cleaned_data["description"])
        self.document = read_source(source, "README.md", CourseFiles(self.instance))
        problems = [f"Line {error.line}: {error.message}" for error in self.document.errors]
        if self.document.questions or self.document.activities:
            problems.append("A description cannot hold questions or playgrounds. Use a lesson.")
        if problems:
            raise forms.ValidationError(problems)
        return source

    def clean_language(self) -> str:
        try:
            return str(SETTINGS["language"](ScalarNode("", self.cleaned_data["language"])))
        except ValueError as error:
            raise forms.ValidationError(f"Give {error}.") from None

    def clean_new_cover(self) -> None:
        if upload := self.cleaned_data["new_cover"]:
            data = upload.read(MAX_ASSET_BYTES + 1)
            if len(data) > MAX_ASSET_BYTES or not is_picture(upload.name, data):
                megabytes = MAX_ASSET_BYTES // 10**6
                raise forms.ValidationError(f"Choose {PICTURES} of up to {megabytes} MB.")
            self.uploaded = data
            self.cleaned_data["cover"] = upload_path("images", upload.name, data)

    def save(self, commit: bool = True) -> Course:
        course: Course = super().save(commit)
        if course.description != normalise(self.initial["description"]):
            keep_description(course, self.initial["description"], "Replaced in Settings")
        if course.cover != self.initial["cover"]:
            keep_cover(course, self.initial["cover"], "Replaced in Settings")
        if self.uploaded:
            store_asset(course, course.cover, self.uploaded)
        describe_course(course, course.description, self.document)
        return course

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


class DeleteCourseForm(PlainForm, forms.Form):
    name = TitleField(
        label="Type the course's title to confirm",
        widget=forms.TextInput({"autocomplete": "off"}),
    )

    def __init__(self, course: Course, data: QueryDict | None) -> None:
        super().__init__(data)
        self.course = course

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if name.casefold() != " ".join(self.course.title.split()).casefold():
            raise forms.ValidationError(f"Nothing is deleted. The title is “{self.course}”.")
        return name


class NewLessonForm(PlainForm, forms.Form):
    title = TitleField(label="Title of a new lesson")

    def __init__(self, course: Course, data: QueryDict | None) -> None:
        super().__init__(data, auto_id="lesson-%s")
        modules = course.modules.filter(archived=False)
        self.fields["module"] = ModuleField(modules, required=False, initial=modules.last())


class NewModuleForm(PlainForm, forms.Form):
    title = TitleField(label="Title of a new module")


class ModuleForm(GuardedForm, PlainForm, forms.ModelForm):
    title = TitleField(required=False, help_text="Without one, its lessons show no heading.")

    class Meta:
        model = Module
        fields = ["title"]


class LessonForm(GuardedForm, PlainForm, forms.Form):
    title = TitleField(help_text="Changes the title in the lesson's text, for learners too.")
    slug = AddressField(max_length=200, help_text="Links to the old address keep working.")
    taking = ""  # another lesson's old address, once the author has been warned of it

    def __init__(self, lesson: Lesson, data: QueryDict | None) -> None:
        initial = {"title": lesson.title, "slug": lesson.slug, "module": lesson.module_id}
        super().__init__(data, initial=initial)
        self.lesson = lesson
        modules = lesson.course.modules
        offered = modules.filter(archived=False) | modules.filter(pk=lesson.module_id)
        self.fields["module"] = ModuleField(offered)

    def clean_slug(self) -> str:
        slug: str = self.cleaned_data["slug"]
        others = self.lesson.course.lessons.exclude(pk=self.lesson.pk)
        if other := others.filter(slug=slug).first():
            raise forms.ValidationError(f"“{other}” has this address. Choose another.")
        former = others.filter(old_addresses__slug=slug).first()
        if former and slug != self.data.get("taking"):
            self.taking = slug
            raise forms.ValidationError(
                f"This was the address of “{former}”, and bookmarks to it still lead there. "
                "Choose another, or save again to lead them here instead."
            )
        return slug


class PlaceForm(forms.Form):
    """Reads "lesson:module:before", which are ids. Without a lesson, the module moves."""

    before = forms.IntegerField(required=False)

    def __init__(self, course: Course, place: str, seen: str) -> None:
        super().__init__(dict(zip(["lesson", "module", "before"], place.split(":"), strict=False)))
        self.course, self.seen = course, seen
        lessons, modules = course.lessons, course.modules
        self.fields["lesson"] = forms.ModelChoiceField(
            lessons.filter(archived=False), required=False
        )
        self.fields["module"] = forms.ModelChoiceField(modules.filter(archived=False))

    def clean(self) -> None:
        """Other moves do not matter, unless they took this one's subject or its landmark."""
        if self.errors or not self.seen:
            return
        subject = self.cleaned_data["lesson"] or self.cleaned_data["module"]
        moved = moved_since(self.course, self.seen, type(subject))
        if moved & {subject.pk, self.cleaned_data["before"]}:
            raise forms.ValidationError("The outline has changed.")
