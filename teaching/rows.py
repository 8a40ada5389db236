"""Reading many rows at little more than the database's own cost."""

from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Aggregate, QuerySet, TextField

from teaching.cohorts import Cohort

Query = Callable[[Cohort], QuerySet[Any, Any]]


class Joined(Aggregate):
    """The values of a group, with commas between."""

    name = "Joined"
    function = "GROUP_CONCAT"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        template = "STRING_AGG((%(expressions)s)::text, ',')"
        return self.as_sql(compiler, connection, template=template)


def raw_rows(query: Query, cohort: Cohort) -> list[tuple[Any, ...]]:
    """Return rows as the database gives them. `query` must depend on the cohort alone."""
    sql, params = _compile(query, cohort)
    if not sql:
        return []
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall()


@lru_cache(maxsize=64)
def _compile(query: Query, cohort: Cohort) -> tuple[str, tuple[Any, ...]]:
    """Only the SQL is kept: every call of `raw_rows` reads the database."""
    try:
        return query(cohort).query.sql_with_params()
    except EmptyResultSet:
        return "", ()


def as_time(value: datetime | str) -> datetime:
    """SQLite gives a time in UTC without saying so, and an aggregate of times as text."""
    if isinstance(value, datetime) and value.tzinfo:
        return value
    return datetime.fromisoformat(f"{value}Z")
