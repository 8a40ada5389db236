"""What the commands that read or write course files share."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError

from formats.folders.findings import FileError


class FileCommand(BaseCommand):
    """A file that cannot be read or written ends it with a message, not a traceback."""

    requires_system_checks = ()

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except FileError as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"{error.filename or 'Output'}: {error.strerror}.") from None
