"""The cache in which sign-in attempts are counted."""

from typing import Any

from django.core.cache.backends import db
from django.db import OperationalError, connection, transaction


class DatabaseCache(db.DatabaseCache):
    def add(self, *args: Any, **kwargs: Any) -> bool:
        """Django answers False for a failed write too, which to allauth is a limit reached."""
        failures = []

        def watch(execute: Any, *statement: Any) -> Any:
            try:
                return execute(*statement)
            except OperationalError as error:
                failures.append(error)
                raise

        # With a transaction of ours around Django's, a commit that fails does so out here.
        with transaction.atomic(), connection.execute_wrapper(watch):
            added = super().add(*args, **kwargs)
            if failures:
                raise failures[0]
        return added
