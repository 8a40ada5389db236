"""Working out all that an import would do. It reads the database, and writes nothing."""

import re
from dataclasses import dataclass, replace
from posixpath import basename
from urllib.parse import unquote

from accounts.models import User
from authoring.files.folder import Folder
from authoring.files.state import CourseState
from authoring.models import Baseline
from authoring.sync.baselines import Baselines
from authoring.sync.matching import identify
from authoring.sync.merging import Merge, Preference
from authoring.sync.rendering import Progress, Renderings, render_changes
from authoring.sync.single import identify_single
from authoring.sync.site import read_site
from courses.models import AssetUse, Course, Revision


@dataclass
class Plan:
    """Everything that `storing.store_plan` writes, parsed and rendered."""

    course: Course
    folder: Folder
    merge: Merge
    related: bool  # whether the files are recognisably of this course
    baseline: Baseline  # records `recorded`, for the next import of these files
    recorded: CourseState
    renderings: Renderings
    remembered: set[str]  # assets that leave the course, and stay for its old revisions

    @property
    def is_news(self) -> bool:
        """Whether the files differ from their baseline, even if the site stays as it is."""
        base, files = self.merge.base, self.merge.files
        return (base.as_data(), base.files) != (files.as_data(), files.files)


def plan_import(
    course: Course,
    folder: Folder,
    *,
    access: str | None,
    prefer: Preference,
    author: User | None,
    progress: Progress | None,
    bundled: bool,
) -> Plan:
    site = read_site(course)
    baselines = Baselines(course, site, folder, author, bundled)
    singles = baselines.of_singles()
    if folder.single:
        files = identify_single(folder, site, singles)
        base = _base_of_single(files, site, baselines)
        related = files.lessons.keys() <= site.lessons.keys()
        recorded = CourseState(
            lessons=singles.lessons | files.lessons,
            assets=singles.assets | files.assets,
            files=singles.files | files.files,
        )
    else:
        base = baselines.of_folder()
        files, related = identify(folder.state, site, base)
        base.lessons = {
            k: x for k, x in singles.lessons.items() if k in files.lessons
        } | base.lessons
        recorded = files
    if access:
        # The option outranks both sides, and stands for the files where they are silent.
        stated = {"access": folder.state.settings.get("access", access)}
        base.settings, files.settings = base.settings | stated, files.settings | stated
    merge = Merge(base, files, site, prefer)
    if access:
        merge.result.settings = merge.result.settings | {"access": access}
    removed = _removed_assets(course, folder, merge)
    renderings = render_changes(course, folder, site, merge.result, progress)
    for key, source in merge.history.items():
        renderings.history[key] = renderings.read(source, merge.result.lessons[key].path)
    # A file that is taken from under a link must stop being served, so it cannot stay.
    remembered = _in_history(course, site, removed) - renderings.linked(merge.result).keys()
    return Plan(course, folder, merge, related, baselines.own, recorded, renderings, remembered)


def _base_of_single(files: CourseState, site: CourseState, baselines: Baselines) -> CourseState:
    """One file says what its lesson's text is and that the lesson is wanted, and no more."""
    [(key, lesson)] = files.lessons.items()
    start = baselines.of_lesson(key, lesson.source)
    base = CourseState(assets={p: x for p, x in start.assets.items() if p in files.assets})
    if key in site.lessons:
        was = start.lessons.get(key) or replace(lesson, digest="", source="", unpublished=False)
        archived = site.lessons[key].archived
        base.lessons[key] = replace(
            was,
            path=lesson.path,
            slug=lesson.slug,
            module=lesson.module,
            archived=archived,
            attachments=[],
        )
    return base


def _removed_assets(course: Course, folder: Folder, merge: Merge) -> set[str]:
    """A file that left the folder stays while a text that only the site has still shows it."""
    gone = merge.site.assets.keys() - merge.result.assets.keys()
    if not gone:
        return gone
    for key, path in AssetUse.objects.filter(course=course).values_list("lesson", "path"):
        if path in gone and path not in folder.originals and key in merge.result.lessons:
            lesson, written = merge.result.lessons[key], merge.files.lessons.get(key)
            if not lesson.archived and (not written or written.digest != lesson.digest):
                merge.result.assets[path] = merge.site.assets[path]
    return gone - merge.result.assets.keys()


def _in_history(course: Course, site: CourseState, paths: set[str]) -> set[str]:
    """Those that a revision may show. Their names are enough: one too many does no harm."""
    if not paths:
        return paths
    word = re.compile(r"\w+(?:\.\w+)*")
    words = set()
    for source in Revision.objects.filter(lesson__course=course).values_list("source").iterator():
        words.update(word.findall(unquote(source[0])))
    attached = {path for lesson in site.lessons.values() for path in lesson.attachments}
    return {p for p in paths if p in attached or words.issuperset(word.findall(basename(p)))}
