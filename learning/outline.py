"""The list of a course's lessons, drawn by module, since learners share most of them."""

from datetime import datetime
from typing import NamedTuple

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from courses.cache import fragment
from courses.models import Course, Lesson, Standing
from courses.progress import Entry, Outline
from courses.published import live_lessons
from courses.schedule.timetable import Timetable
from courses.schedule.windows import Times, has_passed
from courses.standings import QuizWork

# With more lessons than these, only the module at hand is unfolded.
UNFOLDED_IN_SIDEBAR = 16
UNFOLDED_ON_COURSE_PAGE = 60
MARK = "<!--mark-->"  # ends each lesson's row in module.html


class Note(NamedTuple):
    text: str
    late: bool = False


def progress_bar(outline: Outline) -> SafeString:
    context = {"completed": outline.completed, "total": outline.total, "percent": outline.percent}
    return fragment("learning/progress.html", context)


def sidebar(lesson: Lesson, course_url: str, outline: Outline, signed_in: bool) -> SafeString:
    parts = [progress_bar(outline)] if signed_in else []
    current = outline.entry(lesson.pk)
    for entries in outline.modules:
        at_hand = entries[0].module_id == current.module_id
        context = {
            "course_url": course_url,
            "language": lesson.course.language,
            "entries": entries,
            "current": lesson.pk if at_hand else None,
            "unfolded": at_hand or outline.total <= UNFOLDED_IN_SIDEBAR,
        }
        parts.append(fragment("learning/sidebar_module.html", context))
    return SafeString("".join(parts))


def course_modules(
    course: Course, course_url: str, outline: Outline, timetable: Timetable
) -> SafeString:
    """Each lesson also has its length, what there is to do in it, and the learner's mark."""
    # One that has yet to open shows only its title.
    opened = {each.id: each for each in live_lessons(course) if each.id not in timetable.waiting}
    modules = []
    for entries in outline.modules:
        at_hand = outline.up_next in entries
        context = {
            "course_url": course_url,
            "language": course.language,
            "title": entries[0].module_title,
            "rows": [(entry, opened.get(entry.id)) for entry in entries],
            "completed": sum(1 for entry in entries if entry.complete),
            "notes": _notes(entries, timetable),
            "unfolded": at_hand or outline.total <= UNFOLDED_ON_COURSE_PAGE,
        }
        html = fragment("learning/module.html", context)
        modules.append(_with_marks(html, entries, outline.standing))
    return SafeString("".join(modules))


def overdue_modules(outline: Outline, timetable: Timetable) -> list[Entry]:
    """The first lesson that is left to do in each."""
    late = [entries for entries in outline.modules if _is_overdue(entries, timetable)]
    return [next(entry for entry in entries if not entry.complete) for entries in late]


def _with_marks(html: str, entries: list[Entry], standing: Standing) -> str:
    """Marks go in afterwards, or no two learners would share a module's HTML."""
    *rows, end = html.split(MARK)
    marks = [_mark(standing, entry) for entry in entries]
    return "".join(row + mark for row, mark in zip(rows, marks, strict=True)) + end


def _mark(standing: Standing, entry: Entry) -> str:
    stored = standing.quizzes.get(str(entry.id))
    work = QuizWork._make(stored) if stored else None
    if work is None or work.best is None:
        return ""
    return fragment("learning/best_score.html", {"best": work.best, "passed": work.passed})


def _is_overdue(entries: list[Entry], timetable: Timetable) -> bool:
    due_at = timetable.modules.get(entries[0].module_id, Times()).ends_at
    return has_passed(due_at) and not all(entry.complete for entry in entries)


def _notes(entries: list[Entry], timetable: Timetable) -> list[Note]:
    """What happens and when, in words, since a fragment knows no clock and no time zone."""
    opens_at, due_at = timetable.modules.get(entries[0].module_id, Times())
    notes = []
    if opens_at and not has_passed(opens_at):
        notes.append(Note(_("Opens %(when)s") % {"when": _local(opens_at)}))
    if due_at:
        late = _is_overdue(entries, timetable)
        text = _("Overdue: was due %(when)s") if late else _("Due %(when)s")
        notes.append(Note(text % {"when": _local(due_at)}, late))
    for entry in entries:
        if entry.id not in timetable.quizzes:
            continue
        opens_at, closes_at = timetable.quizzes[entry.id]
        if opens_at and not has_passed(opens_at):
            text = _("%(title)s opens %(when)s")
            notes.append(Note(text % {"title": entry.title, "when": _local(opens_at)}))
        if closes_at and closes_at != due_at:
            closed = has_passed(closes_at)
            text = _("%(title)s closed %(when)s") if closed else _("%(title)s closes %(when)s")
            notes.append(Note(text % {"title": entry.title, "when": _local(closes_at)}))
    return notes


def _local(moment: datetime) -> str:
    return date_format(timezone.localtime(moment), "MOMENT_FORMAT")
