"""Long reads that must agree with themselves, such as a download or a backup."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction


@contextmanager
def snapshot() -> Iterator[None]:
    """See the database as it was at one moment, without holding up those who write."""
    if not transaction.get_autocommit():  # the caller's own transaction decides what is seen
        yield
        return
    with connection.cursor() as cursor:
        # Not transaction.atomic, which on SQLite takes the write lock.
        sqlite = connection.vendor == "sqlite"
        cursor.execute("BEGIN DEFERRED" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
