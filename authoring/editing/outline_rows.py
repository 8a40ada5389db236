"""A course's outline as its authors see it, with where each arrow leads."""

from collections import defaultdict
from dataclasses import dataclass, field

from accounts.models import User
from authoring.editing.outline import write_order
from courses.models import Course, Lesson, Module


@dataclass
class LessonRow:
    """`up` and `down` are places as `forms.PlaceForm` reads them, or empty at either end."""

    lesson: Lesson
    typed: bool
    up: str = ""
    down: str = ""


@dataclass
class ModuleRow:
    module: Module
    rows: list[LessonRow] = field(default_factory=list)
    up: str = ""
    down: str = ""


def _before(ids: list[int], index: int) -> str:
    return str(ids[index]) if index < len(ids) else ""


def list_outline(course: Course, author: User) -> dict[str, object]:
    typed = set(author.working_copies.values_list("lesson", flat=True))
    modules = list(course.modules.all())
    archived, rows = [], defaultdict(list)
    lessons = list(course.lessons.order_by("position", "id"))
    for lesson in lessons:
        if lesson.archived:
            archived.append(lesson)
        else:
            rows[lesson.module_id].append(LessonRow(lesson, lesson.pk in typed))
    groups = [ModuleRow(module, rows[module.pk]) for module in modules if not module.archived]

    module_ids = [group.module.pk for group in groups]
    for index, group in enumerate(groups):
        above = groups[index - 1] if index else None
        below = groups[index + 1] if index + 1 < len(groups) else None
        group.up = f":{group.module.pk}:{above.module.pk}" if above else ""
        group.down = f":{group.module.pk}:{_before(module_ids, index + 2)}" if below else ""
        _point_arrows(group, above, below)
    return {
        "groups": groups,
        "order": write_order(modules, lessons),
        "archived_lessons": [lesson for lesson in archived if lesson.module_id in module_ids],
        "archived_modules": [module for module in modules if module.archived],
    }


def _point_arrows(group: ModuleRow, above: ModuleRow | None, below: ModuleRow | None) -> None:
    """At the edge of a module, a lesson crosses into the next one."""
    ids = [row.lesson.pk for row in group.rows]
    for index, row in enumerate(group.rows):
        pk = row.lesson.pk
        if index:
            row.up = f"{pk}:{group.module.pk}:{ids[index - 1]}"
        elif above:
            row.up = f"{pk}:{above.module.pk}:"
        if index + 1 < len(ids):
            row.down = f"{pk}:{group.module.pk}:{_before(ids, index + 2)}"
        elif below:
            row.down = f"{pk}:{below.module.pk}:{below.rows[0].lesson.pk if below.rows else ''}"
