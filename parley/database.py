"""Bringing the database up to date, one process at a time."""

import fcntl
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from teaching.rebuilding import finish_upgrade

logger = logging.getLogger(__name__)

ADVISORY_LOCK = 0x7061726C6579  # "parley"


@contextmanager
def exclusively() -> Iterator[None]:
    """Make processes that start together, on any host, take turns."""
    if connection.vendor == "sqlite":
        with (settings.DATA_DIR / "lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])


def has_table(name: str) -> bool:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT count(*) FROM sqlite_master WHERE name = %s", [name])
        else:
            cursor.execute("SELECT to_regclass(%s) IS NOT NULL", [name])
        return bool(cursor.fetchone()[0])


def latest_migrations() -> dict[str, str]:
    """The last that this database has had, for each installed app."""
    if not has_table("django_migrations"):
        return {}
    installed = {app.label for app in apps.get_app_configs()}
    with connection.cursor() as cursor:
        cursor.execute("SELECT app, max(name) FROM django_migrations GROUP BY app ORDER BY app")
        return {label: name for label, name in cursor.fetchall() if label in installed}


def are_known(migrations: dict[str, str]) -> bool:
    """Whether this version of Parley has each of them."""
    known = {
        (app.label, file.stem)
        for app in apps.get_app_configs()
        for file in Path(app.path).glob("migrations/*.py")
    }
    return known.issuperset(migrations.items())


def migrate() -> None:
    """Apply pending migrations. A SQLite database that has tables is copied first."""
    with exclusively():
        applied = latest_migrations()
        if not are_known(applied):
            raise CommandError("This database belongs to a newer Parley. Install that version.")
        if _has_pending_migrations():
            if applied and connection.vendor == "sqlite":
                logger.info("Upgrading the database. A copy is in %s", _copy_sqlite())
            call_command("migrate", verbosity=0, skip_checks=True)
        finish_upgrade()


def _has_pending_migrations() -> bool:
    try:
        call_command("migrate", "--check", verbosity=0, skip_checks=True)
    except SystemExit:
        return True
    return False


def _copy_sqlite() -> Path:
    path: Path = settings.DATA_DIR / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
    path.touch(mode=0o600)
    original = str(settings.DATABASES["default"]["NAME"])
    try:
        with closing(sqlite3.connect(original)) as source, closing(sqlite3.connect(path)) as copy:
            source.backup(copy)
    except sqlite3.Error as error:
        path.unlink()
        raise CommandError(f"Cannot copy the database before upgrading it: {error}.") from None
    return path
