from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from parley.backup import restore_backup


class Command(BaseCommand):
    help = "Read a backup into an empty site, on either database."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            restore_backup(file)
        except OSError as error:
            raise CommandError(f"Cannot restore {file}: {error.strerror}.") from None
        self.stdout.write(f"Restored {file}. Start the site, or restart it if it is running.")
