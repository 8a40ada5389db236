"""Bringing course files into the site: read them, plan the merge, and store it."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from accounts.models import User
from authoring.editing.marks import effect_on_grades
from authoring.linting import check_course
from authoring.models import BundledCourse
from authoring.publishing import Overtaken
from authoring.sync.changes import describe_changes, describe_downloads, describe_losses
from authoring.sync.merging import Clash, Preference
from authoring.sync.planning import Plan, plan_import
from authoring.sync.rendering import Progress, unwatched
from authoring.sync.site import read_converted
from authoring.sync.storing import store_plan
from courses.models import Course
from formats.folders.findings import FileError, Finding
from formats.folders.folder import Folder
from formats.folders.layout import find_title
from formats.folders.names import free_slug, slug_from, title_from
from formats.folders.reading import read_folder
from formats.folders.tree import Tree, is_hidden, read_path

logger = logging.getLogger(__name__)

Consent = Callable[[list[str]], bool]  # is shown what learners would lose, and agrees or not
TRIES = 3


@dataclass
class Report:
    """What an import did or, unless it is `ok` and no dry run, would have done."""

    course: Course
    skipped: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    clashes: list[Clash] = field(default_factory=list)
    losses: list[str] = field(default_factory=list)  # what it takes away from learners
    related: bool = True  # whether the files are recognisably of this course
    agreed: bool = True  # to the losses

    @property
    def errors(self) -> list[Finding]:
        return sorted(finding for finding in self.findings if finding.error)

    @property
    def warnings(self) -> list[Finding]:
        return sorted(finding for finding in self.findings if not finding.error)

    @property
    def ok(self) -> bool:
        return self.agreed and not (self.errors or self.clashes)


def import_course(
    tree: Tree,
    slug: str | None = None,
    *,
    new: bool = False,
    access: str | None = None,
    prefer: Preference = None,
    consent: Consent | None = None,
    dry_run: bool = False,
    author: User | None = None,
    progress: Progress = unwatched,
    seal: Callable[[Report], object] | None = None,
    bundled: bool = False,
) -> Report:
    """Merge files into the course `slug`, or the one that they are named after, or a `new` one.

    All of it is written, or nothing. Call it outside a transaction: it renders before it locks,
    and plans again if the course changed meanwhile. `seal` is called in the transaction that
    changes the course.
    """
    for _ in range(TRIES):
        course, folder = _read(tree, slug, new)
        report = Report(course, findings=folder.findings)
        report.skipped = [f"{path}: {reason}" for path, reason in sorted(folder.skipped.items())]
        if report.errors:
            return report
        plan = plan_import(
            course,
            folder,
            access=access,
            prefer=prefer,
            author=author,
            progress=progress,
            bundled=bundled,
        )
        _describe(plan, report)
        if course.pk and not slug and not plan.related:
            message = (
                f"The course “{course.slug}” exists and has no lesson in common with this. Say "
                f"--course {course.slug} to import into it, or give --course a new slug."
            )
            report.findings.append(Finding(folder.name, 0, message))
        if report.ok and report.losses and consent:
            report.agreed = consent(report.losses)
        if not report.ok or dry_run or not (report.changes or plan.is_news):
            return report
        with suppress(Overtaken, Course.DoesNotExist):
            store_plan(plan, author, progress, partial(seal, report) if seal else None)
            return report
    message = "The course kept changing on the site during the import. Import again."
    report.findings.append(Finding(tree.name, 0, message))
    return report


def _read(tree: Tree, slug: str | None, new: bool) -> tuple[Course, Folder]:
    """A `new` course gets the first free address that its title gives."""
    address = slug or slug_from(tree.name, 100) or "course"
    if not new and (course := Course.objects.filter(slug=address).first()):
        return course, read_folder(tree, read_converted(course))
    folder = read_folder(tree)
    text = "".join(x.source for x in folder.state.lessons.values()) if folder.single else ""
    title = title_from(slug) if slug else find_title(text) or title_from(tree.name)
    title = folder.state.settings.setdefault("title", title or address)
    if new:
        address = free_slug(title, "course", set(Course.objects.values_list("slug", flat=True)))
    return Course(slug=address), folder


def _describe(plan: Plan, report: Report) -> None:
    merge, site, result = plan.merge, plan.merge.site, plan.merge.result
    report.kept, report.clashes, report.related = merge.kept, merge.clashes, plan.related
    report.changes = list(describe_changes(site, result))
    linked = plan.renderings.linked(result)
    report.losses = list(describe_losses(site, result, linked))
    hidden = [key for key in site.lessons if site.is_live(key) and not result.is_live(key)]
    if hidden and (effect := effect_on_grades(plan.course.lessons.filter(pk__in=hidden))):
        report.losses.append(effect)
    report.losses += [f"Undo earlier edits to {path}" for path in plan.undone]
    report.notes = [*merge.notes, *describe_downloads(result, linked)]
    report.findings += check_course(plan.folder, merge.files, result, plan.renderings)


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
