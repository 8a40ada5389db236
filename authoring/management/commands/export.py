from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from authoring.exporting import export_course
from authoring.management.base import FileCommand
from courses.management.lookup import find_course
from formats.folders.output import write_folder


class Command(FileCommand):
    help = "Write a course as a folder that can be imported again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="COURSE")
        parser.add_argument("folder", metavar="DIR", type=Path)
        parser.add_argument(
            "--force", action="store_true", help="write over files that the site has never seen"
        )

    def handle(self, *, slug: str, folder: Path, force: bool, **options: Any) -> None:
        course = find_course(slug)
        export = export_course(course)
        removed = write_folder(folder, export.files, export.known, force)
        for line in [*export.notes, *(f"Removed {path}" for path in removed)]:
            self.stdout.write(line)
        self.stdout.write(f"Wrote “{course.title}” to {folder}.")
