"""Reading an exercise's form: which exercise it is, the code, the request and the report."""

from typing import NamedTuple

from django import forms
from django.http import HttpRequest
from django.template.defaultfilters import floatformat
from django.utils.translation import gettext as _
from pydantic import ValidationError

from courses.access import rights_in
from courses.forms import read_id
from courses.models import Course, Lesson
from markup.document import Exercise
from playground import limits
from playground.connection import Caller
from playground.exercises.blocks import MAX_CODE, Block, Send, id_in, read_block
from playground.exercises.embed import YOUR_SERVER, files_beside
from playground.exercises.reports import Report
from playground.progress import person_of, readable_lesson
from playground.setups.forms import json_object, request_in
from playground.setups.validation import SetupError

MAX_REPORT = 1_000_000
# The request's fields that hold JSON, with what an error calls each.
OBJECTS = {
    "arguments": "Arguments",
    "client": "Extensions",
    "meta": "_meta",
    "headers": "Extra headers",
    "answer": "Answer",
}


class ExerciseError(Exception):
    """Its text is a sentence for the learner."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class Opened(NamedTuple):
    block: Block
    lesson: Lesson | None  # None in a preview and in the workbench, where nothing is stored


def open_exercise(request: HttpRequest) -> Opened:
    """Return the exercise that the form names, if it is the user's to try."""
    form = request.POST
    is_in_course = "lesson" in form or "course" in form
    if not is_in_course and form.get("exercise") == YOUR_SERVER.id:
        return Opened(YOUR_SERVER, None)
    if is_in_course and form.get("person") != person_of(request):
        message = _(
            "You have signed in or out since this page was opened. Reload it, and sign in if you "
            "need to. This browser keeps your code until then."
        )
        raise ExerciseError(message, 403)
    try:
        opened = _published(request) if "lesson" in form else _previewed(request)
    except SetupError:
        message = _("This exercise has a mistake in it. Tell the course's author.")
        raise ExerciseError(message) from None
    if not opened:
        raise ExerciseError(_("This exercise has been moved or closed. Reload the page."), 404)
    return opened


def _published(request: HttpRequest) -> Opened | None:
    lesson = readable_lesson(request, read_id(request.POST["lesson"]))
    if not lesson:
        return None
    for fence in lesson.live_revision.activities:
        if isinstance(fence, Exercise) and id_in(fence.source) == request.POST.get("exercise"):
            return Opened(read_block(fence.source, files_beside(lesson, [fence.source])), lesson)
    return None


def _previewed(request: HttpRequest) -> Opened | None:
    course = Course.objects.filter(pk=read_id(request.POST.get("course", ""))).first()
    if not course or not rights_in(request, course).author:
        return None
    source, path = request.POST.get("source", ""), request.POST.get("path", "")
    read_file = files_beside(Lesson(course=course, path=path), [source])
    return Opened(read_block(source, read_file), None)


class CodeForm(forms.Form):
    code = forms.CharField(required=False, strip=False)

    def clean_code(self) -> str:
        code = self.cleaned_data["code"].replace("\r\n", "\n")
        if len(code) > MAX_CODE:
            message = _("Your code can be at most %(limit)s characters long.")
            raise forms.ValidationError(message % {"limit": floatformat(MAX_CODE, "g")})
        return code

    def read(self) -> dict[str, str]:
        if not self.is_valid():
            first = next(iter(self.errors.values()))
            raise ExerciseError(str(first[0]))
        return self.cleaned_data


class SaveForm(CodeForm):
    stamp = forms.RegexField(r"^[a-z0-9]{1,20}\.[0-9]{8}$")
    base = forms.CharField(required=False)


def send_in(request: HttpRequest, first: Send) -> Send:
    """Return what "Run" is to send. `first` is the block's own request."""
    form = request.POST
    try:
        keys = request_in(form) | {"version": form.get("version")}
        for key, label in OBJECTS.items():
            if form.get(key, "").strip():
                keys[key] = json_object(form.get(key, ""), label)
        if "answer" not in keys:
            keys["action"] = first.action
        return Send.from_keys(keys)
    except SetupError as error:
        raise ExerciseError(str(error)) from None


def report_in(request: HttpRequest) -> Report:
    if not limits.rate.allows(Caller.of(request).address):
        message = _("Too many requests are coming from your address. Try again in a moment.")
        raise ExerciseError(message, 429)
    text = request.POST.get("report", "")
    if len(text) > MAX_REPORT:
        message = _("The code exchanged more than 1 MB of messages, which is too much to show.")
        raise ExerciseError(message)
    try:
        return Report.model_validate_json(text)
    except ValidationError:
        message = _("What came back from the code could not be read. Reload the page.")
        raise ExerciseError(message) from None
