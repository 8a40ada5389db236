from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from authoring.exporting import export_course
from courses.management.lookup import find_course
from formats.folders.findings import FileError
from formats.folders.output import write_folder


class Command(BaseCommand):
    help = "Write a course as a folder that can be imported again."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="COURSE")
        parser.add_argument("folder", metavar="DIR", type=Path)
        parser.add_argument(
            "--force", action="store_true", help="write over files that the site has never seen"
        )

    def handle(self, *, slug: str, folder: Path, force: bool, **options: Any) -> None:
        course = find_course(slug)
        export = export_course(course)
        try:
            removed = write_folder(folder, export.files, export.known, force)
        except FileError as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"{error.filename or folder}: {error.strerror}.") from None
        for line in [*export.notes, *(f"Removed {path}" for path in removed)]:
            self.stdout.write(line)
        self.stdout.write(f"Wrote “{course.title}” to {folder}.")
