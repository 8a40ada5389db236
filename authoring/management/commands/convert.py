from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from formats.banks import MAX_BANK_BYTES, read_bank
from formats.banks.bank import TOO_LONG
from markup.limits import MAX_LESSON_BYTES, Refusal


class Command(BaseCommand):
    help = "Print a question bank as <quiz> Markdown. What to check goes to standard error."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", type=Path, help="a spreadsheet, CSV, quiz.json, GIFT, Aiken or Moodle XML"
        )

    def handle(self, *, file: Path, **options: Any) -> None:
        try:
            with file.open("rb") as stream:
                bank = read_bank(file.name, stream.read(MAX_BANK_BYTES + 1))
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}.") from None
        except Refusal as error:
            raise CommandError(f"{file}:{error.line}: {error}") from None
        for line, message in bank.warnings:
            self.stderr.write(f"{file}:{line}: {message}")
        if bank.minutes:
            self.stderr.write(f"{file}: {bank.time_advice}")
        if not bank.questions:
            raise CommandError(f"{file}: none of its questions could be converted.")
        text = bank.markdown()
        if len(text.encode()) > MAX_LESSON_BYTES:
            self.stderr.write(f"{file}: {TOO_LONG}")
        self.stdout.write(text)
