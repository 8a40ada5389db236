"""Rendering for a course that is not stored yet, so that the transaction which follows is short."""

from collections.abc import Callable
from dataclasses import dataclass, field

from authoring.publishing import read_source
from courses.assets import image_size
from courses.models import AssetUse, Course
from courses.paths import CourseFiles
from formats.folders.folder import Folder
from formats.folders.state import CourseState
from formats.paths import path_of
from markup.document import Document

Progress = Callable[[str, int, int], object]  # is told a step, how many are done, and of how many
RENDERED_WITH = ("digest", "path", "unpublished", "attachments")


def unwatched(step: str, done: int, total: int) -> None:
    """The `Progress` of an import that nobody is waiting for."""


@dataclass
class Renderings:
    """Documents by their lesson's id."""

    files: CourseFiles
    lessons: dict[int, Document] = field(default_factory=dict)
    drafts: dict[int, Document] = field(default_factory=dict)
    history: dict[int, Document] = field(default_factory=dict)
    description: Document | None = None

    def read(self, source: str, path: str) -> Document:
        return read_source(source, path, self.files)

    def linked(self, state: CourseState) -> dict[str, str]:
        """Each path that a rendered page for learners points to, with that page's own."""
        pages = {state.lessons[k].path: x for k, x in self.lessons.items() if state.is_live(k)}
        if self.description:
            pages["README.md"] = self.description
        return {
            path: origin
            for origin, document in pages.items()
            for link in document.links
            if (path := path_of(link.target, origin))
        }


def render_changes(
    course: Course,
    folder: Folder,
    site: CourseState,
    result: CourseState,
    progress: Progress = unwatched,
) -> Renderings:
    """Render what is new or changed, and what links to something that has moved."""
    before, after = _links_in(course, site), _links_in(course, result)
    before.sizes = before.sizes if course.pk else {}
    after.sizes = {
        path: before.sizes[path]
        if site.assets.get(path) == digest
        else image_size(folder.assets[path])
        for path, digest in result.assets.items()
    }
    stale = _stale_links(course, before, after)
    renderings = Renderings(after)
    keys = []
    for key, lesson in result.lessons.items():
        old = site.lessons.get(key)
        if not old or key in stale or any(vars(old)[n] != vars(lesson)[n] for n in RENDERED_WITH):
            keys.append(key)
        if old and lesson.draft and (old.digest, old.draft) != (lesson.digest, lesson.draft):
            renderings.drafts[key] = renderings.read(lesson.draft, lesson.path)
    for done, key in enumerate(keys):
        progress("Lessons checked", done, len(keys))
        lesson = result.lessons[key]
        renderings.lessons[key] = renderings.read(lesson.source, lesson.path)
    description = result.settings.get("description", "")
    if description != site.settings.get("description", "") or None in stale:
        renderings.description = renderings.read(description, "README.md")
    return renderings


def _links_in(course: Course, state: CourseState) -> CourseFiles:
    files = CourseFiles(course)
    files.slugs = {x.path: x.slug for x in state.lessons.values() if not x.archived}
    return files


def _stale_links(course: Course, before: CourseFiles, after: CourseFiles) -> set[int | None]:
    if course.pk is None or (before.slugs, before.sizes) == (after.slugs, after.sizes):
        return set()
    return {
        lesson
        for lesson, path in AssetUse.objects.filter(course=course).values_list("lesson", "path")
        if (before.page_url(path), before.sizes.get(path))
        != (after.page_url(path), after.sizes.get(path))
    }
