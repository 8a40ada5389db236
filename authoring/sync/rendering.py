"""Rendering for a course as it will be, before anything is written."""

from dataclasses import replace

from authoring.publishing import Progress, read_source, unwatched
from courses.assets import image_size
from courses.links import CourseFiles
from courses.models import AssetUse, Course
from formats.folders.course import CourseState, Folder, differing
from formats.paths import code_files, lesson_files, path_of
from markup.document import Document


class Pages:
    """What is new or changed, and what links to something that has moved, by the lesson's id."""

    def __init__(
        self,
        course: Course,
        folder: Folder,
        site: CourseState,
        result: CourseState,
        progress: Progress = unwatched,
    ) -> None:
        self.result, self.files = result, CourseFiles(course)
        stored = self.files.sizes if course.pk else {}
        self.files.slugs, self.files.sizes = _slugs(result), {}
        for path, digest in result.assets.items():
            is_new = site.assets.get(path) != digest
            self.files.sizes[path] = image_size(folder.assets[path]) if is_new else stored[path]
        moved = differing(_slugs(site), self.files.slugs) | differing(stored, self.files.sizes)
        stale = _linking_to(course, moved) | _changed_lessons(site, result)
        self.lessons: dict[int, Document] = {}
        for key, lesson in result.lessons.items():
            if key in stale:
                progress("Lessons checked", len(self.lessons), len(stale - {None}))
                self.lessons[key] = read_source(lesson.source, lesson.path, self.files)
        self.description = None
        description = result.settings.get("description", "")
        if description != site.settings.get("description", "") or None in stale:
            self.description = read_source(description, "README.md", self.files)

    def linked(self) -> dict[str, str]:
        """Each path that a rendered page for learners points to, with that page's own."""
        live = self.result.live()
        pages = [page for key, page in self.lessons.items() if key in live]
        pages += [self.description] if self.description else []
        return {path_of(x.target, page.path) or "": page.path for page in pages for x in page.links}


def _slugs(state: CourseState) -> dict[str, str]:
    return {lesson.path: lesson.slug for lesson in state.lessons.values() if not lesson.archived}


def _changed_lessons(site: CourseState, result: CourseState) -> set[int]:
    removed, changed = site.assets.keys() - result.assets.keys(), set()
    for key, new in result.lessons.items():
        old = site.lessons.get(key)
        # None of these shows in a lesson's own page.
        old = old and replace(
            old, slug=new.slug, module=new.module, archived=new.archived, draft=new.draft
        )
        if old != new or (removed and removed & code_files(new.source, new.path)):
            changed.add(key)
    return changed


def _linking_to(course: Course, paths: set[str]) -> set[int | None]:
    """None stands for the course's description."""
    if course.pk is None or not paths:
        return set()
    uses = AssetUse.objects.filter(course=course).values_list("lesson", "path")
    return {lesson for lesson, path in uses if paths.intersection(lesson_files(path))}
