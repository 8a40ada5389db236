"""What an import changes, in words."""

from collections.abc import Iterator

from formats.folders.state import CourseState, LessonState, ModuleState
from formats.paths import could_be_bank


def describe_changes(old: CourseState, new: CourseState) -> Iterator[str]:
    if not old.settings:
        yield f"Added course “{new.settings['title']}”"
    for name, value in new.settings.items() if old.settings else []:
        if value != old.settings[name]:
            yield f"Changed the course's {name}" + ("" if name == "description" else f" to {value}")
    for key, module in new.modules.items():
        for change in _module_changes(old.modules.get(key), module):
            yield change.replace("{}", f"module “{module.title or 'untitled'}”", 1)
    for key, lesson in new.lessons.items():
        for change in _lesson_changes(old.lessons.get(key), lesson, new):
            yield change.replace("{}", f"lesson {lesson.path}", 1)
    if _reordered(list(old.modules), list(new.modules)):
        yield "Reordered the modules"
    before = old.lessons_by_module()
    for key, members in new.lessons_by_module().items():
        if _reordered(before.get(key, []), members):
            yield f"Reordered the lessons of “{new.modules[key].title or 'the course'}”"
    if not old.assets and len(new.assets) > 3:
        yield f"Added {len(new.assets)} images and other files"
        return
    for path in sorted(old.assets | new.assets):
        if path not in new.assets:
            yield f"Removed file {path}"
        elif old.assets.get(path) != new.assets[path]:
            yield f"{'Updated' if path in old.assets else 'Added'} file {path}"


def describe_losses(old: CourseState, new: CourseState, linked: dict[str, str]) -> Iterator[str]:
    """Each lesson that would be archived, or hidden from learners, and each download that ends."""
    for key, lesson in old.lessons.items():
        if new.lessons[key].archived and not lesson.archived:
            yield f"Archive {lesson.path}"
        elif old.is_live(key) and not new.is_live(key):
            yield f"Unpublish {lesson.path}"
    for path in sorted((old.assets.keys() - new.assets.keys()) & linked.keys()):
        yield f"Delete {path}, which {linked[path]} links to"


def describe_downloads(state: CourseState, linked: dict[str, str]) -> Iterator[str]:
    for path, page in linked.items():
        if path in state.assets and could_be_bank(path):
            yield f"{path}: {page} links to it, so learners can download it. Check for answers."


def _reordered(old: list[int], new: list[int]) -> bool:
    common = set(old) & set(new)
    return [key for key in old if key in common] != [key for key in new if key in common]


def _visibility(old: LessonState | ModuleState, new: LessonState | ModuleState) -> Iterator[str]:
    if old.archived != new.archived:
        yield "Archived {}" if new.archived else "Restored {}"
    if old.unpublished != new.unpublished:
        yield "Unpublished {}" if new.unpublished else "Published {}"


def _module_changes(old: ModuleState | None, new: ModuleState) -> Iterator[str]:
    if old is None:
        yield from ["Added {}"] if new.title else []
        return
    if (old.title, old.path) != (new.title, new.path):
        yield f"Renamed {{}}, which was “{old.title if old.title != new.title else old.path}”"
    yield from _visibility(old, new)


def _lesson_changes(old: LessonState | None, new: LessonState, state: CourseState) -> Iterator[str]:
    if old is None:
        yield "Added {} as a draft" if new.unpublished else "Added {}"
        return
    if (old.path, old.slug) != (new.path, new.slug):
        yield f"Renamed {{}}, which was {old.path if old.path != new.path else old.slug}"
    if old.module != new.module:
        yield f"Moved {{}} to “{state.modules[new.module].title or 'the top level'}”"
    if old.digest != new.digest:
        yield "Updated {}"
    if new.draft and old.draft != new.draft:
        yield "Updated the draft of {}"
    if old.attachments != new.attachments:
        yield "Changed the attachments of {}"
    yield from _visibility(old, new)
