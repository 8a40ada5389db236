"""Rows found by their columns' values, for the few queries that a learner's every step makes.

Django takes several times as long to build such a query as the database takes to run it.
Everything else uses the ORM.
"""

from typing import TypeVar

from django.db import connection
from django.db.models import Model

Row = TypeVar("Row", bound=Model)


def look_up(
    model: type[Row], *, order: str = "id", lock: bool = False, **columns: int | str | None
) -> list[Row]:
    """Like `filter(**columns).order_by(order)`. A lock lasts until the transaction ends."""
    tests, values = [], []
    for name, value in columns.items():
        if value is None:
            tests.append(f"{name} IS NULL")
        else:
            tests.append(f"{name} = %s")
            values.append(value)
    sql = f"SELECT * FROM {model._meta.db_table} WHERE {' AND '.join(tests)} ORDER BY {order}"
    if lock and connection.vendor == "postgresql":  # SQLite has one writer at a time
        sql += " FOR NO KEY UPDATE"
    return list(model._default_manager.raw(sql, values))
