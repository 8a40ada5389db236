"""Rendering for a course that is not stored yet, so that the transaction which follows is short."""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic

from authoring.files.folder import Folder
from authoring.files.state import CourseState
from authoring.publishing import read_source
from courses.assets import image_size
from courses.models import AssetUse, Course
from courses.paths import CourseFiles
from markup.document import Document

Progress = Callable[[str], object]  # is told in words how far a long import has come
PROGRESS_SECONDS = 1
RENDERED_WITH = ("digest", "path", "unpublished", "attachments")


@dataclass
class Renderings:
    files: CourseFiles
    lessons: dict[int, Document] = field(default_factory=dict)
    description: Document | None = None


def files_of(course: Course, state: CourseState, assets: dict[str, bytes]) -> CourseFiles:
    """Where links lead in `state`. Assets that are not given are as the site has them."""
    files = CourseFiles(course)
    stored = files.sizes if course.pk else {}
    files.slugs = {
        lesson.path: lesson.slug for lesson in state.lessons.values() if not lesson.archived
    }
    files.sizes = {
        path: image_size(assets[path]) if path in assets else stored[path] for path in state.assets
    }
    return files


def new_assets(folder: Folder, site: CourseState, result: CourseState) -> dict[str, bytes]:
    changed = (path for path, digest in result.assets.items() if site.assets.get(path) != digest)
    return {path: folder.assets[path] for path in changed}


def render_changes(
    course: Course,
    folder: Folder,
    site: CourseState,
    result: CourseState,
    progress: Progress | None = None,
) -> Renderings:
    """Render what is new or changed, and what links to something that has moved."""
    files = files_of(course, result, new_assets(folder, site, result))
    stale = _stale_links(course, files_of(course, site, {}), files) if course.pk else set()
    keys = [
        key
        for key, lesson in result.lessons.items()
        if (old := site.lessons.get(key)) is None
        or any(vars(old)[name] != vars(lesson)[name] for name in RENDERED_WITH)
        or key in stale
    ]
    renderings = Renderings(files)
    began = told = monotonic()
    for number, key in enumerate(keys, 1):
        lesson = result.lessons[key]
        renderings.lessons[key] = read_source(lesson.source, lesson.path, files)
        if progress and monotonic() - told > PROGRESS_SECONDS:
            progress(f"Checked {number} of {len(keys)} lessons…")
            told = monotonic()
    if progress and told > began:
        progress(f"Checked all {len(keys)} lessons. Finishing…")
    description = result.settings.get("description", "")
    if description != site.settings.get("description", "") or None in stale:
        renderings.description = read_source(description, "README.md", files)
    return renderings


def _stale_links(course: Course, before: CourseFiles, after: CourseFiles) -> set[int | None]:
    if (before.slugs, before.sizes) == (after.slugs, after.sizes):
        return set()
    return {
        lesson
        for lesson, path in AssetUse.objects.filter(course=course).values_list("lesson", "path")
        if (before.page_url(path), before.sizes.get(path))
        != (after.page_url(path), after.sizes.get(path))
    }
