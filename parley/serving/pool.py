"""A web worker's connections to PostgreSQL. One for each thread would be more than it allows."""

from typing import Any

import psycopg
from django.conf import settings
from django.db import connection


class PooledConnection(psycopg.Connection):
    def execute(self, *args: Any, **kwargs: Any) -> Any:
        """The pool tests a connection with this before lending it. Django's queries use cursors."""
        try:
            return super().execute(*args, **kwargs)
        except psycopg.OperationalError:
            # After a restart all are dead, and the pool would pause longer and longer over each.
            connection.pool.drain()  # type: ignore[attr-defined]
            raise


def use_pool() -> None:
    """Call this before the process first connects. Commands and jobs keep one plain connection."""
    database: dict[str, Any] = settings.DATABASES["default"]
    database["CONN_MAX_AGE"] = 0
    database["OPTIONS"]["pool"] = {
        "connection_class": PooledConnection,
        "min_size": 1,
        "max_size": 16,
        "timeout": 5,
        "reconnect_timeout": 1,
    }
