"""Finding the exercise that a form names, if it is the user's to try."""

from typing import NamedTuple

from django.http import HttpRequest
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from courses.access import may_read_lesson, rights_in
from courses.forms import read_id
from courses.models import Course, Lesson
from markup.document import Exercise
from playground.exercises import workbench
from playground.exercises.blocks import Block, lab_of
from playground.exercises.sources import from_assets, whole_block
from playground.progress import person_of
from playground.setups.checks import SetupError

GONE = _("This exercise has been moved or closed. Reload the page.")
FAULTY = _("This exercise has a mistake in it. Tell the course's author.")
SOMEONE_ELSE = _(
    "You have signed in or out since this page was opened. Reload it, and sign in if you need to. "
    "This browser keeps your code until then."
)


class ExerciseError(Exception):
    """Its text is a sentence for the learner."""

    def __init__(self, message: str | Promise, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class Opened(NamedTuple):
    block: Block
    lesson: Lesson | None  # None in a preview and in the workbench, where nothing is stored


def open_exercise(request: HttpRequest) -> Opened:
    """Raises ExerciseError."""
    form = request.POST
    if "lesson" not in form and "course" not in form:
        if form.get("exercise") != workbench.ID:
            raise ExerciseError(GONE, 404)
        return Opened(workbench.your_server(), None)
    if form.get("person") != person_of(request):
        raise ExerciseError(SOMEONE_ELSE, 403)
    try:
        return _published(request) if "lesson" in form else _previewed(request)
    except SetupError:
        raise ExerciseError(FAULTY) from None


def _published(request: HttpRequest) -> Opened:
    lessons = Lesson.objects.live().select_related("course", "published")
    lesson = lessons.defer("published__source").filter(pk=read_id(request.POST["lesson"])).first()
    if not lesson or not may_read_lesson(request, lesson):
        raise ExerciseError(GONE, 404)
    for activity in lesson.live_revision.activities:
        lab = lab_of(activity) if isinstance(activity, Exercise) else None
        if lab and lab[0] == request.POST.get("exercise"):
            block = whole_block(activity.source, lesson.path, from_assets(lesson.course))
            return Opened(block, lesson)
    raise ExerciseError(GONE, 404)


def _previewed(request: HttpRequest) -> Opened:
    course = Course.objects.filter(pk=read_id(request.POST["course"])).first()
    if not course or not rights_in(request, course).author:
        raise ExerciseError(GONE, 404)
    source, path = request.POST.get("source", ""), request.POST.get("path", "")
    return Opened(whole_block(source, path, from_assets(course)), None)
