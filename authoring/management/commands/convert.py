from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from formats.banks import MAX_BANK_BYTES, read_bank
from markup.limits import Refusal


class Command(BaseCommand):
    help = "Print a question bank as <quiz> Markdown. What was skipped goes to standard error."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="quiz.json, GIFT, Aiken, Moodle XML or CSV")

    def handle(self, *, file: Path, **options: Any) -> None:
        try:
            with file.open("rb") as stream:
                bank = read_bank(file.name, stream.read(MAX_BANK_BYTES + 1))
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}.") from None
        except Refusal as error:
            raise CommandError(f"{file}:{error.line}: {error}") from None
        for skipped in bank.skipped:
            self.stderr.write(f"{file}:{skipped.line}: {skipped}")
        if bank.minutes:
            self.stderr.write(f"{file}: {bank.time_advice}")
        if not bank.questions:
            raise CommandError(f"{file}: none of its questions could be converted.")
        self.stdout.write(bank.markdown())
