from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.http import QueryDict
from django.utils.safestring import SafeString
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from courses.cache import fragment
from courses.forms import read_id
from courses.models import Lesson, Role
from courses.schedule.windows import is_scheduled
from learning.models import ProblemReport
from quizzes.models import QuestionVersion


@cache
def time_zones() -> list[tuple[str, str]]:
    names = sorted(name for name in available_timezones() if "/" in name)
    return [(name, name.replace("_", " ")) for name in ["UTC", *names]]


class TimeZoneSelect(forms.Select):
    """Django renders a template for each option, and there are 500 time zones."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        context = {"name": name, "value": value, "attrs": attrs, "choices": tuple(self.choices)}
        return fragment("learning/time_zones.html", context)


class ProfileForm(forms.ModelForm):
    time_zone = forms.ChoiceField(label=_("Time zone"), required=False, widget=TimeZoneSelect)

    class Meta:
        model = User
        fields = ["name", "time_zone"]
        labels = {"name": _("Name")}
        help_texts = {"name": _("Your instructors see it, and it goes on your certificates.")}

    def __init__(self, user: User, data: QueryDict | None) -> None:
        super().__init__(data, instance=user, label_suffix="")
        places = user.roles.filter(kind=Role.Kind.LEARNER).select_related("course", "course_class")
        classes = [place.course_class for place in places if is_scheduled(place.course)]
        zones = sorted({each.time_zone.replace("_", " ") for each in classes if each})
        default = gettext("The same as my class, or else UTC")
        if zones:
            default = gettext("The same as my class (%(zone)s)") % {"zone": ", ".join(zones)}
        choices = [("", default), *time_zones()]
        self.fields["time_zone"].choices = choices  # type: ignore[attr-defined]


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
        version = versions.filter(pk=read_id(named.get("question", ""))).first()
        seen = lesson.revisions.filter(pk=read_id(named.get("revision", ""))).only("id").first()
        report = ProblemReport(lesson=lesson, version=version)
        report.revision_id = version.revision_id if version else (seen or lesson.live_revision).pk
        super().__init__(data, instance=report, label_suffix="")
        headings = [heading["text"] for heading in lesson.live_revision.headings]
        if version or not headings:
            del self.fields["place"]
        else:
            places = [("", _("The lesson as a whole")), *((text, text) for text in headings)]
            self.fields["place"].choices = places  # type: ignore[attr-defined]
