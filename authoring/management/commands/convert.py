from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.template.defaultfilters import pluralize

from authoring.management.base import FileCommand
from formats.banks import MAX_BANK_BYTES, read_bank
from formats.banks.bank import TOO_LONG
from formats.folders.output import write_course, write_folder
from formats.folders.reading import read_folder
from formats.folders.tree import is_hidden, read_path
from markup.limits import MAX_LESSON_BYTES
from markup.source import Unreadable


class Command(FileCommand):
    help = (
        "Print a question bank as <quiz> Markdown, or write another tool's course as a folder of "
        "Parley's. What to check goes to standard error."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        banks = "a spreadsheet, CSV, quiz.json, GIFT, Aiken or Moodle XML"
        parser.add_argument("path", type=Path, help=f"a course's folder or zip, or {banks}")
        parser.add_argument("--out", metavar="DIR", type=Path, help="where a course is written")

    def handle(self, *, path: Path, out: Path | None, **options: Any) -> None:
        if out is None and path.is_dir():
            raise CommandError("Say where to write the course, with --out DIR.")
        if out is None:
            self.convert_bank(path)
            return
        if out.resolve().is_relative_to(path.resolve()):
            raise CommandError(f"{out} is part of {path}. Choose a folder outside it.")
        self.convert_course(path, out)

    def convert_course(self, path: Path, out: Path) -> None:
        if out.exists() and not all(is_hidden(entry.name) for entry in out.iterdir()):
            raise CommandError(f"{out} is not empty. Choose a new folder.")
        folder = read_folder(read_path(path))
        for name, reason in sorted(folder.skipped.items()):
            self.stdout.write(f"Skipped {name}: {reason}")
        for finding in sorted(folder.findings):
            self.stderr.write(str(finding))
        if any(finding.error for finding in folder.findings):
            raise CommandError("Nothing was written.")
        write_folder(out, write_course(folder), known=())
        count = len(folder.state.lessons)
        self.stdout.write(f"Wrote {count} lesson{pluralize(count)} to {out}.")

    def convert_bank(self, file: Path) -> None:
        try:
            with file.open("rb") as stream:
                bank = read_bank(file.name, stream.read(MAX_BANK_BYTES + 1))
        except Unreadable as error:
            raise CommandError(f"{file}:{error.line}: {error}") from None
        for note in bank.warnings:
            self.stderr.write(f"{file}:{note.line}: {note.message}")
        if bank.minutes:
            self.stderr.write(f"{file}: {bank.time_advice}")
        if not bank.questions:
            raise CommandError(f"{file}: none of its questions could be converted.")
        text = bank.markdown()
        if len(text.encode()) > MAX_LESSON_BYTES:
            self.stderr.write(f"{file}: {TOO_LONG}")
        self.stdout.write(text)
