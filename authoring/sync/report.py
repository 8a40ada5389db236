"""What an import does, in words."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from authoring.editing.consequences import effect_on_grades
from authoring.sync.baselines import Copy
from authoring.sync.merging import Clash, Merge, Part
from authoring.sync.provenance import Descent
from authoring.sync.rendering import Pages
from courses.models import Course, OldAddress
from formats.folders.course import CourseState, Folder, LessonState, ModuleState, differing
from formats.folders.findings import Finding
from formats.paths import code_files, could_be_bank


@dataclass
class Report:
    """What an import did or, unless it is `ok` and no dry run, would have done."""

    course: Course
    folder: Folder
    changes: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    clashes: list[Clash] = field(default_factory=list)
    losses: list[str] = field(default_factory=list)  # what it takes away from learners
    agreed: bool = True  # to the losses
    related: bool = True  # whether the files are recognisably of this course
    caution: str = ""  # why a script should not go on unasked

    @property
    def skipped(self) -> list[str]:
        return [f"{path}: {reason}" for path, reason in sorted(self.folder.skipped.items())]

    @property
    def errors(self) -> list[Finding]:
        return sorted(finding for finding in self.folder.findings if finding.error)

    @property
    def warnings(self) -> list[Finding]:
        return sorted(finding for finding in self.folder.findings if not finding.error)

    @property
    def ok(self) -> bool:
        return self.agreed and not (self.errors or self.clashes)

    def describe(self, copy: Copy, merge: Merge, pages: Pages) -> None:
        site, result, linked = merge.site, merge.result, pages.linked()
        self.kept, self.clashes, self.notes = merge.kept, merge.clashes, merge.notes
        self.changes = [*_course_changes(site, result), *_file_changes(site, result)]
        undone = list(_undone(copy, result)) if self.changes else []
        guesses = self.folder.guesses if self.changes else []
        self.losses = [*_losses(copy, merge, linked), *undone, *guesses]
        self.related = copy.related
        self.caution = _caution(copy, result, undone)
        for path, page in linked.items():
            if path in result.assets and could_be_bank(path, self.folder.assets.get(path, b"")):
                note = f"{path}: {page} links to it, so learners can download it."
                self.notes.append(f"{note} Check for answers.")
        _warn_of_taken_addresses(self.folder, site, result)


def _course_changes(old: CourseState, new: CourseState) -> Iterator[str]:
    if not old.settings:
        yield f"Added course “{new.settings['title']}”"
    for name, value in new.settings.items() if old.settings else []:
        if old.settings[name] and value == "":
            yield f"Removed the course's {name}"
        elif value != old.settings[name]:
            yield f"Changed the course's {name}" + ("" if name == "description" else f" to {value}")
    for key, module in new.modules.items():
        yield from _module_changes(old.modules.get(key), module)
    for key, lesson in new.lessons.items():
        yield from _lesson_changes(old.lessons.get(key), lesson, new.modules[lesson.module])
    if _is_reordered(list(old.modules), list(new.modules)):
        yield "Reordered the modules"
    before = old.lessons_by_module()
    for key, members in new.lessons_by_module().items():
        if _is_reordered(before.get(key, []), members):
            yield f"Reordered the lessons of “{new.modules[key].title or 'the course'}”"


def _is_reordered(old: list[int], new: list[int]) -> bool:
    common = set(old) & set(new)
    return [key for key in old if key in common] != [key for key in new if key in common]


def _file_changes(old: CourseState, new: CourseState) -> Iterator[str]:
    if not old.assets and len(new.assets) > 3:
        yield f"Added {len(new.assets)} images and other files"
        return
    for path in sorted(differing(old.assets, new.assets)):
        if path not in new.assets:
            yield f"Removed file {path}"
        else:
            yield f"{'Updated' if path in old.assets else 'Added'} file {path}"


def _module_changes(old: ModuleState | None, new: ModuleState) -> Iterator[str]:
    name = f"module “{new.title or 'untitled'}”"
    if old is None:
        yield from [f"Added {name}"] if new.title else []
        return
    if (old.title, old.path) != (new.title, new.path):
        yield f"Renamed {name}, which was “{old.title if old.title != new.title else old.path}”"
    yield from _visibility_changes(name, old, new)


def _lesson_changes(old: LessonState | None, new: LessonState, home: ModuleState) -> Iterator[str]:
    name = f"lesson {new.path}"
    if old is None:
        yield f"Added {name} as a draft" if new.unpublished else f"Added {name}"
        return
    if (old.path, old.slug) != (new.path, new.slug):
        yield f"Renamed {name}, which was {old.path if old.path != new.path else old.slug}"
    if old.module != new.module:
        yield f"Moved {name} to “{home.title or 'the top level'}”"
    if old.source != new.source:
        yield f"Updated {name}"
    if new.draft and old.draft != new.draft:
        yield f"Updated the draft of {name}"
    if old.attachments != new.attachments:
        yield f"Changed the attachments of {name}"
    yield from _visibility_changes(name, old, new)


def _visibility_changes(name: str, old: Part, new: Part) -> Iterator[str]:
    if old.archived != new.archived:
        yield f"Archived {name}" if new.archived else f"Restored {name}"
    if old.unpublished != new.unpublished:
        yield f"Unpublished {name}" if new.unpublished else f"Published {name}"


def _losses(copy: Copy, merge: Merge, linked: dict[str, str]) -> Iterator[str]:
    old, new = merge.site, merge.result
    hidden = old.live() - new.live()
    for key, lesson in old.lessons.items():
        if new.lessons[key].archived and not lesson.archived:
            yield f"Archive {lesson.path}"
        elif key in hidden:
            yield f"Unpublish {lesson.path}"
    for path in sorted((old.assets.keys() - new.assets.keys()) & linked.keys()):
        yield f"Delete {path}, which {linked[path]} links to"
    for key in merge.history:
        lesson = old.lessons[key]
        if new.lessons[key].source == lesson.source and not lesson.unpublished:
            for path in sorted(code_files(lesson.source, lesson.path)):
                if old.assets.get(path) != new.assets.get(path):
                    yield f"Change {path} under the exercise in {lesson.path}, whose text stays"
    if hidden and (effect := effect_on_grades(copy.course.lessons.filter(pk__in=hidden))):
        yield effect


def _caution(copy: Copy, result: CourseState, undone: list[str]) -> str:
    archived = [key for key in copy.site.live() if result.lessons[key].archived]
    lacks_most = copy.related and len(archived) > len(copy.site.live()) / 2
    if lacks_most and copy.descent is not Descent.CERTAIN:
        return "These files lack most of the course."
    if undone and copy.descent is Descent.BEHIND:
        return "This checkout lacks the commit that was last imported. Pull first."
    return "This may be an older copy than the last import." if undone else ""


def _undone(copy: Copy, result: CourseState) -> Iterator[str]:
    for name in copy.undone:
        yield f"Undo earlier edits to {name}"
    hidden = copy.site.lessons.keys() - copy.site.live()
    for key in sorted(hidden & result.live()) if copy.undone else []:
        yield f"Publish {result.lessons[key].path}, which is hidden"


def _warn_of_taken_addresses(folder: Folder, site: CourseState, result: CourseState) -> None:
    before = {lesson.slug for lesson in site.lessons.values()}
    new = {lesson.slug: key for key, lesson in result.lessons.items() if lesson.slug not in before}
    for old in OldAddress.objects.filter(lesson__in=site.lessons, slug__in=new):
        if new[old.slug] != old.lesson_id:
            other = result.lessons[old.lesson_id].path
            message = f"This takes “{old.slug}”, an old address of {other}. Links now lead here."
            folder.warn(result.lessons[new[old.slug]].path, 0, message)
