"""SQLite has one writer at a time and keeps no queue: whoever finds it locked sleeps and retries.

The sleeps grow, so newcomers overtake those who have waited, and under load some wait for ever.
Here writers first line up at a file lock. Only the one in front asks SQLite for its lock.
"""

import fcntl
import os
import time
from collections.abc import Callable
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

TAKES_THE_LOCK = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.execute_wrappers.append(self._in_turn)

    def _in_turn(self, execute: Callable[..., Any], sql: str, *more: Any) -> Any:
        if self.connection.in_transaction or not sql.startswith(TAKES_THE_LOCK):
            return execute(sql, *more)
        give_up_at = time.monotonic() + self.settings_dict["OPTIONS"]["timeout"]
        queue = os.open(f"{self.settings_dict['NAME']}-queue", os.O_RDONLY | os.O_CREAT, 0o600)
        try:
            fcntl.flock(queue, fcntl.LOCK_EX)
            if time.monotonic() > give_up_at:
                raise OperationalError("database is locked")
            return execute(sql, *more)
        finally:
            os.close(queue)
