"""The list of a course's lessons, drawn by module, since learners share most of them."""

from datetime import datetime

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.safestring import SafeString

from courses.cache import fragment
from courses.progress import Entry, Outline
from courses.schedule import Times, has_passed
from courses.timetable import Timetable


def outline_modules(
    outline: Outline,
    course_url: str,
    current: int | None = None,
    timetable: Timetable | None = None,
) -> list[SafeString]:
    """Return each module's HTML. `current` is a lesson's id. A timetable adds its times."""
    modules = []
    for entries in outline.modules:
        context = {
            "course_url": course_url,
            "entries": entries,
            "in_sidebar": current is not None,
            "current": current if any(entry.id == current for entry in entries) else None,
            "notes": _notes(entries, timetable) if timetable else [],
        }
        modules.append(fragment("learning/module.html", context))
    return modules


def _notes(entries: list[Entry], timetable: Timetable) -> list[tuple[str, str, bool]]:
    """What happens, when, and whether that is bad. A fragment knows no clock and no time zone."""
    opens_at, due_at = timetable.modules.get(entries[0].module_id, Times())
    notes = []
    if opens_at and not has_passed(opens_at):
        notes.append(("Opens", _local(opens_at), False))
    if due_at:
        late = has_passed(due_at) and not all(entry.complete for entry in entries)
        notes.append(("Overdue: was due" if late else "Due", _local(due_at), late))
    for entry in entries:
        opens_at, closes_at = timetable.quizzes.get(entry.id, Times())
        if opens_at and not has_passed(opens_at):
            notes.append((f"{entry.title} opens", _local(opens_at), False))
        if closes_at and closes_at != due_at:
            closes = "closed" if has_passed(closes_at) else "closes"
            notes.append((f"{entry.title} {closes}", _local(closes_at), False))
    return notes


def _local(moment: datetime) -> str:
    return date_format(timezone.localtime(moment), "D j M Y, H:i T")
