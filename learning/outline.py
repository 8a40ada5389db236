"""The list of a course's lessons, drawn by module, since learners share most of them."""

from collections.abc import Mapping
from datetime import date

from django.utils import timezone
from django.utils.safestring import SafeString

from courses.cache import fragment
from courses.progress import Outline


def outline_modules(
    outline: Outline,
    course_url: str,
    current: int | None = None,
    due_dates: Mapping[int, date] | None = None,
) -> list[SafeString]:
    """Return each module's HTML. `current` is a lesson's id, and `due_dates` is by module."""
    modules = []
    for entries in outline.modules:
        due = due_dates.get(entries[0].module_id) if due_dates else None
        context = {
            "course_url": course_url,
            "entries": entries,
            "in_sidebar": current is not None,
            "current": current if any(entry.id == current for entry in entries) else None,
            "due": due,
            "late": due and due < timezone.localdate() and not all(e.complete for e in entries),
        }
        modules.append(fragment("learning/module.html", context))
    return modules
