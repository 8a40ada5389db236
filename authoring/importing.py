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
from authoring.files.names import free_slug, slug_from, title_from
from authoring.files.reading import read_folder
from authoring.files.state import CourseState
from authoring.files.tree import Tree, is_hidden, read_path
from authoring.linting import check_course
from authoring.models import Baseline, BundledCourse
from authoring.publishing import Overtaken, create_course
from authoring.sync import storing
from authoring.sync.changes import describe_changes
from authoring.sync.matching import identify
from authoring.sync.merging import Clash, Merge, Preference
from authoring.sync.rendering import Progress, Renderings, render_changes
from authoring.sync.single import identify_single
from authoring.sync.site import find_baseline, read_known, read_site, rekeyed
from courses.locks import lock_course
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
    replaces: bool = False  # the files are of another course, which was not agreed to

    @property
    def errors(self) -> list[Finding]:
        return sorted(finding for finding in self.findings if finding.error)

    @property
    def warnings(self) -> list[Finding]:
        return sorted(finding for finding in self.findings if not finding.error)

    @property
    def ok(self) -> bool:
        return not (self.errors or self.clashes or self.replaces)


def import_course(
    tree: Tree,
    slug: str | None = None,
    *,
    new: bool = False,
    access: str | None = None,
    prefer: Preference = None,
    may_replace: bool = True,
    dry_run: bool = False,
    author: User | None = None,
    progress: Progress | None = None,
    bundled: bool = False,
) -> Report:
    """Merge files into the course `slug`, or the one that they are named after, or a `new` one.

    Only with `may_replace` do the files of another course archive this one's lessons.
    All of it is written, or nothing. Call it outside a transaction: it renders before it locks.
    """
    course, folder = _read_new(tree) if new else _read_into(tree, slug)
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
            f"The course “{course.slug}” exists and has no lesson in common with this. Say "
            f"--course {course.slug} to import into it, or give --course a new slug."
        )
        report.findings.append(Finding(folder.name, 0, message))
        return report

    if course.pk is None:
        files.settings = {"title": _title(folder, slug) or course.slug} | files.settings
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
    if not (related or may_replace):
        report.replaces = any(
            result.lessons[k].archived > x.archived for k, x in site.lessons.items()
        )
    renderings = render_changes(course, folder, site, result, progress)
    report.findings += check_course(folder, files, result, renderings)
    if not report.ok or dry_run:
        return report

    digests = folder.digests() if not folder.single else baseline.files | folder.digests()
    if report.changes or (files.as_data(), digests) != (baseline.state, baseline.files):
        baseline.files = digests
        try:
            _write(course, folder, baseline, (files, site, result), renderings, author)
        except (IntegrityError, Overtaken, Course.DoesNotExist):
            message = "The course was changed on the site during the import. Import again."
            report.findings.append(Finding(folder.name, 0, message))
    return report


def _read_into(tree: Tree, slug: str | None) -> tuple[Course, Folder]:
    slug = slug or slug_from(tree.name, 100) or "course"
    course = Course.objects.filter(slug=slug).first() or Course(slug=slug)
    return course, read_folder(tree, read_known(course))


def _read_new(tree: Tree) -> tuple[Course, Folder]:
    """The course gets the first free address that its title gives."""
    folder = read_folder(tree)
    title = folder.state.settings.get("title") or _title(folder, None)
    taken = set(Course.objects.values_list("slug", flat=True))
    return Course(slug=free_slug(title, "course", taken)), folder


def _title(folder: Folder, slug: str | None) -> str:
    """For a course whose files state none."""
    first = "".join(x.source for x in folder.state.lessons.values()) if folder.single else ""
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
        lock_course(course)
        if _exactly(read_site(Course.objects.get(pk=course.pk))) != _exactly(site):
            raise Overtaken
    elif author:
        create_course(course, author)
    storing.write_course(course, folder, site, result)
    modules = storing.write_modules(course, result)
    lessons = storing.write_lessons(course, site, rekeyed(result, modules, {}), renderings, author)
    storing.write_originals(course, folder)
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
