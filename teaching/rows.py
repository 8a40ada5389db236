"""Reading many rows at little more than the database's own cost."""

from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import QuerySet

from teaching.cohorts import Cohort

Query = Callable[[Cohort], QuerySet[Any, Any]]


def raw_rows(query: Query, cohort: Cohort) -> list[tuple[Any, ...]]:
    """Return rows as the database gives them. `query` must depend on the cohort alone."""
    try:
        sql, params = _compile(query, cohort)
    except EmptyResultSet:
        return []
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall()


@lru_cache(maxsize=64)
def _compile(query: Query, cohort: Cohort) -> tuple[str, tuple[Any, ...]]:
    """Only the SQL is kept: every call of `raw_rows` reads the database."""
    return query(cohort).query.sql_with_params()


def as_time(value: datetime | str) -> datetime:
    """SQLite gives a time in UTC without saying so, and an aggregate of times as text."""
    if isinstance(value, datetime) and value.tzinfo:
        return value
    return datetime.fromisoformat(f"{value}Z")
