"""Bringing course files into the site, without overwriting what was changed there."""

import logging
from dataclasses import dataclass, field
from pathlib import Path

from django.db import IntegrityError, transaction
from django.utils import timezone

from accounts.models import User
from authoring.files.findings import FileError, Finding
from authoring.files.folder import Folder
from authoring.files.layout import find_title
from authoring.files.names import slug_from, title_from
from authoring.files.reading import read_folder
from authoring.files.state import CourseState
from authoring.files.tree import Tree, is_hidden, read_path
from authoring.linting import check_course
from authoring.models import Baseline, BundledCourse
from authoring.sync import writing
from authoring.sync.changes import describe_changes
from authoring.sync.matching import identify
from authoring.sync.merging import Clash, Merge, Preference
from authoring.sync.rendering import Progress, Renderings, render_changes
from authoring.sync.single import identify_single
from authoring.sync.site import find_baseline, read_known, read_site, rekeyed
from courses.models import AssetUse, Course

logger = logging.getLogger(__name__)


@dataclass
class Report:
    """What an import did or, unless it is `ok` and no dry run, would have done."""

    course: Course
    changes: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    clashes: list[Clash] = field(default_factory=list)

    @property
    def errors(self) -> list[Finding]:
        return sorted(finding for finding in self.findings if finding.error)

    @property
    def warnings(self) -> list[Finding]:
        return sorted(finding for finding in self.findings if not finding.error)

    @property
    def ok(self) -> bool:
        return not self.errors and not self.clashes


def import_course(
    tree: Tree,
    slug: str | None = None,
    *,
    access: str | None = None,
    prefer: Preference = None,
    dry_run: bool = False,
    author: User | None = None,
    progress: Progress | None = None,
    bundled: bool = False,
) -> Report:
    """Merge files into the course `slug`, or the one that they are named after, or a new one.

    All of it is written, or nothing. Call it outside a transaction: it renders before it locks.
    """
    wanted = slug or slug_from(tree.name, 100) or "course"
    course = Course.objects.filter(slug=wanted).first() or Course(slug=wanted)
    folder = read_folder(tree, read_known(course))
    skipped = [f"{path}: {reason}" for path, reason in sorted(folder.skipped.items())]
    report = Report(course, skipped=skipped, findings=folder.findings)
    if report.errors:
        return report

    mark = None if folder.single else folder.config.exported
    baseline = find_baseline(course, Baseline.BUNDLED if bundled else mark)
    base, site = CourseState.from_data(baseline.state), read_site(course)
    if folder.single:
        files, related = identify_single(folder, site, base)
    else:
        files, related = identify(folder.state, site, base)
    if course.pk and not slug and not related:
        message = (
            f"The course “{wanted}” exists and has no lesson in common with this. Say "
            f"--course {wanted} to import into it, or give --course another slug for a new course."
        )
        report.findings.append(Finding(tree.name, 0, message))
        return report

    if course.pk is None:
        files.settings = {"title": _title(folder, slug) or wanted} | files.settings
    if access:
        # The option outranks both sides, and stands for the files where they are silent.
        stated = folder.state.settings.get("access", access)
        base.settings = base.settings | {"access": stated}
        files.settings = files.settings | {"access": stated}
    merge = Merge(base, files, site, prefer)
    result, report.kept, report.clashes = merge.result, merge.kept, merge.clashes
    result.settings = result.settings | ({"access": access} if access else {})
    if course.pk:
        _keep_used_assets(course, folder, files, site, result)
    report.changes = list(describe_changes(site, result))
    renderings = render_changes(course, folder, site, result, progress)
    report.findings += check_course(folder, files, result, renderings)
    if not report.ok or dry_run:
        return report

    digests = folder.digests() if not folder.single else baseline.files | folder.digests()
    if report.changes or (files.as_data(), digests) != (baseline.state, baseline.files):
        baseline.files = digests
        try:
            _write(course, folder, baseline, (files, site, result), renderings, author)
        except (IntegrityError, _Overtaken):
            message = "The course was changed on the site during the import. Import again."
            report.findings.append(Finding(tree.name, 0, message))
    return report


def _title(folder: Folder, slug: str | None) -> str:
    """For a course whose files state none."""
    first = next(iter(folder.state.lessons.values())).source if folder.single else ""
    return title_from(slug) if slug else find_title(first) or title_from(folder.name)


def _keep_used_assets(
    course: Course, folder: Folder, files: CourseState, site: CourseState, result: CourseState
) -> None:
    """A file that left the folder stays while a lesson that is only on the site shows it."""
    gone = site.assets.keys() - result.assets.keys() - folder.originals.keys()
    uses = AssetUse.objects.filter(course=course, path__in=gone, lesson__isnull=False)
    for key, path in uses.values_list("lesson", "path"):
        lesson, written = result.lessons[key], files.lessons.get(key)
        if not written or written.archived or written.alone or written.digest != lesson.digest:
            result.assets[path] = site.assets[path]


class _Overtaken(Exception):
    pass


@transaction.atomic
def _write(
    course: Course,
    folder: Folder,
    baseline: Baseline,
    states: tuple[CourseState, CourseState, CourseState],
    renderings: Renderings,
    author: User | None,
) -> None:
    files, site, result = states
    if course.pk:
        locked = Course.objects.select_for_update(no_key=True).filter(pk=course.pk).first()
        if locked is None or _exactly(read_site(locked)) != _exactly(site):
            raise _Overtaken
    writing.write_course(course, folder, site, result)
    modules = writing.write_modules(course, result)
    lessons = writing.write_lessons(course, site, rekeyed(result, modules, {}), renderings, author)
    writing.write_originals(course, folder)
    baseline.course, baseline.imported_at = course, timezone.now()
    baseline.state = rekeyed(files, modules, lessons).as_data()
    baseline.save()


def _exactly(state: CourseState) -> object:
    return state.as_data(), [lesson.draft for lesson in state.lessons.values()]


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
            report = Report(Course(), findings=[error.finding])
        for finding in report.errors:
            logger.warning("%s was not imported. %s", path, finding)
        if report.ok and not record:
            BundledCourse.objects.create(name=path.name, course=report.course)
