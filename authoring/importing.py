"""Bringing course files into the site: read them, merge them with it, and write the result."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from secrets import token_hex

from accounts.models import User
from authoring.linting import check_course
from authoring.models import BundledCourse
from authoring.publishing import Overtaken, Progress, refresh_renderings, unwatched
from authoring.staging import staged
from authoring.sync.baselines import Copy
from authoring.sync.merging import Merge, Preference
from authoring.sync.rendering import Pages
from authoring.sync.report import Report
from authoring.sync.site import read_banks
from authoring.sync.writing import Writer
from courses.models import Course
from formats.folders.course import Folder
from formats.folders.findings import FileError, Finding
from formats.folders.layout import find_title
from formats.folders.names import free_slug, slug_from, title_from
from formats.folders.reading import read_folder
from formats.folders.tree import Tree, is_hidden, read_path

logger = logging.getLogger(__name__)

TRIES = 3
NAMESAKE = (
    "The course “{0}” exists and has no lesson in common with this. "
    "Say --course {0} to import into it, or give --course a new slug."
)


def import_course(
    tree: Tree,
    slug: str | None = None,
    *,
    new: bool = False,
    access: str | None = None,
    prefer: Preference = None,
    consent: Callable[[Report], bool] = lambda report: True,
    dry_run: bool = False,
    author: User | None = None,
    progress: Progress = unwatched,
    seal: Callable[[Report], object] = lambda report: None,
    bundled: bool = False,
) -> Report:
    """Merge files into the course `slug`, or the one that they are named after, or a `new` one.

    All of it is written, or nothing. Call it outside a transaction. `consent` is asked if there
    are losses, and `seal` is called in the transaction that changes the course.
    """
    for _ in range(TRIES):
        course, folder = _read(tree, slug, new)
        report = Report(course, folder)
        if report.errors:
            return report
        copy = Copy(course, folder, author, bundled)
        merge = Merge(copy, prefer, access)
        pages = Pages(course, folder, copy.site, merge.result, progress)
        folder.findings += check_course(folder, copy.files, pages)
        report.describe(copy, merge, pages)
        if course.pk and not slug and not copy.related:
            folder.findings.append(Finding(tree.name, 0, NAMESAKE.format(course.slug)))
        if report.ok and report.losses:
            report.agreed = consent(report)
        if not report.ok or dry_run or not (report.changes or copy.is_news()):
            return report
        try:
            with staged(Course(slug=f"import-{token_hex(8)}", title="Import")) as stage:
                Writer(copy, merge, pages, stage).write(progress, partial(seal, report))
        except Overtaken:
            continue
        refresh_renderings(course)
        return report
    message = "The course kept changing on the site during the import. Import again."
    folder.findings.append(Finding(tree.name, 0, message))
    return report


def _read(tree: Tree, slug: str | None, new: bool) -> tuple[Course, Folder]:
    """A `new` course gets the first free address that its title gives."""
    address = slug or slug_from(tree.name, 100) or "course"
    if not new and (course := Course.objects.filter(slug=address).first()):
        return course, read_folder(tree, read_banks(course))
    folder = read_folder(tree)
    text = "".join(x.source for x in folder.state.lessons.values()) if tree.single else ""
    title = title_from(slug) if slug else find_title(text) or title_from(tree.name)
    title = folder.state.settings.setdefault("title", title or address)
    if new:
        address = free_slug(title, "course", set(Course.objects.values_list("slug", flat=True)))
    return Course(slug=address), folder


def import_bundled(content_dir: Path) -> None:
    """Import what is new or changed in each folder. The site wins every clash, and still starts."""
    for path in sorted(content_dir.glob("*/")):
        record = BundledCourse.objects.filter(name=path.name).select_related("course").first()
        if is_hidden(path.name) or (record and record.course is None):
            continue
        slug = record.course.slug if record and record.course else None
        try:
            report = import_course(read_path(path), slug, prefer="site", bundled=True)
        except FileError as error:
            logger.warning("%s was not imported. %s", path, error)
            continue
        for finding in report.errors:
            logger.warning("%s was not imported. %s", path, finding)
        if report.ok and not record:
            BundledCourse.objects.create(name=path.name, course=report.course)
