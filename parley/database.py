"""Bringing the database up to date, one process at a time."""

import fcntl
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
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


def migrate() -> None:
    """Apply pending migrations. A SQLite database that has tables is copied first."""
    with exclusively():
        # Django documents no way to ask for the plan, so test an upgrade with each new Django.
        executor = MigrationExecutor(connection)
        loader = executor.loader
        unknown = set(loader.applied_migrations) - set(loader.disk_migrations)
        if any(app in loader.migrated_apps for app, _ in unknown):
            raise CommandError("This database belongs to a newer Parley. Install that version.")
        if executor.migration_plan(loader.graph.leaf_nodes()):
            if loader.applied_migrations and connection.vendor == "sqlite":
                logger.info("Upgrading the database. A copy is in %s", _copy_sqlite())
            call_command("migrate", verbosity=0, skip_checks=True)
        finish_upgrade()


def _copy_sqlite() -> Path:
    path: Path = settings.DATA_DIR / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
    path.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(path)) as copy:
            connection.connection.backup(copy)
    except sqlite3.Error as error:
        path.unlink()
        raise CommandError(f"Cannot copy the database before upgrading it: {error}.") from None
    return path
