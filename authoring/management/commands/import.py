import sys
from argparse import ArgumentParser
from pathlib import Path
from time import monotonic
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.template.defaultfilters import pluralize

from authoring.importing import import_course
from authoring.management.base import FileCommand
from authoring.sync.report import Report
from courses.models import Course
from formats.folders.names import is_slug, slug_from
from formats.folders.tree import read_path

PROGRESS_SECONDS = 1


class Command(FileCommand):
    help = "Import a folder, a zip, a lesson or a question bank. Edits made on the site are kept."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path)
        parser.add_argument("--course", metavar="SLUG", help="by default, the name of PATH")
        parser.add_argument("--access", choices=Course.Access.values, help="who can see it")
        parser.add_argument(
            "--prefer", choices=["files", "site", "both"], help="what stays in a clash"
        )
        parser.add_argument(
            "--yes", action="store_true", help="archive, unpublish and undo unasked"
        )
        parser.add_argument("--dry-run", action="store_true", help="list what would happen")

    def handle(self, *, path: Path, course: str | None, dry_run: bool, **options: Any) -> None:
        if course is not None and (len(course) > 100 or not is_slug(course)):
            example = slug_from(course, 100) or "my-course"
            raise CommandError(f"A slug is up to 100 letters, digits and hyphens, as in {example}.")
        tree = read_path(path)
        self.told_at = monotonic()
        report = import_course(
            tree,
            course,
            access=options["access"],
            prefer=options["prefer"],
            consent=lambda report: dry_run or options["yes"] or self.ask(report),
            dry_run=dry_run,
            progress=self.tell,
        )
        self.show(report, dry_run)
        if report.errors or not report.agreed:
            raise CommandError("Nothing was imported.")
        if report.clashes:
            advice = "Choose a side with --prefer files or --prefer site"
            if all(clash.texts for clash in report.clashes):
                advice += ", or combine two texts with --prefer both"
            raise CommandError(f"Nothing was imported. {advice}.")
        self.stdout.write("Dry run: nothing was changed." if dry_run else summary(report))

    def show(self, report: Report, dry_run: bool) -> None:
        lines = [f"Skipped {line}" for line in report.skipped]
        if report.ok:
            lines += [f"Kept {line}" for line in report.kept] + report.changes + report.notes
        elif dry_run and not report.errors:
            lines += report.changes
        for line in lines:
            self.stdout.write(line)
        for finding in report.warnings + report.errors:
            self.stderr.write(str(finding))
        for clash in report.clashes:
            self.stderr.write(clash.message)

    def tell(self, step: str, done: int, total: int) -> None:
        if monotonic() - self.told_at > PROGRESS_SECONDS:
            self.stderr.write(f"{step}: {done} of {total}…", style_func=str)
            self.told_at = monotonic()

    def ask(self, report: Report) -> bool:
        """A script cannot answer. It goes ahead, unless the files look like the wrong ones."""
        is_script = sys.stdin is None or not sys.stdin.isatty()
        goes_ahead = is_script and not report.caution
        opening = "This import will:" if goes_ahead else "This import would:"
        self.stderr.write("\n  ".join([opening, *report.losses]), style_func=str)
        if goes_ahead:
            return True
        if is_script:
            self.stderr.write(f"{report.caution} To go on all the same, add --yes.")
            return False
        self.stderr.write(f"{report.caution} Go on? [y/N] ".lstrip(), style_func=str, ending="")
        self.stderr.flush()
        return sys.stdin.readline().strip().lower() in ("y", "yes")


def summary(report: Report) -> str:
    course = report.course
    counts = list(course.lessons.live().values_list("published__question_count", flat=True))
    lessons, questions = len(counts), sum(counts)
    # Reversing the address would load every view, which takes longer than an unchanged import.
    return (
        f"{'' if report.changes else 'Nothing changed. '}“{course.title}” has "
        f"{lessons} lesson{pluralize(lessons)} and {questions} question{pluralize(questions)}, "
        f"at {settings.PARLEY_URL}/courses/{course.slug}/\n"
        f"Who can see it: {course.get_access_display().lower()} (--access {course.access})."
    )
