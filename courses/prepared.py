"""Queries that are compiled once, for the pages that learners open all day.

Django takes ten times longer to build a small query than the database takes to run it. Only the
SQL is kept here: every call reads the database.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, wraps
from itertools import accumulate, pairwise
from typing import Any, ParamSpec, TypeVar

from django.db import connections
from django.db.models import Expression, Field, QuerySet

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")


@dataclass(frozen=True)
class _Place:
    index: int


class _Slot(Expression):
    """Stands in a query for an argument: the values from `start` to `end` of each call."""

    def __init__(self, start: int, end: int) -> None:
        super().__init__(output_field=Field())
        self.places = [_Place(index) for index in range(start, end)]

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return ", ".join(["%s"] * len(self.places)), self.places


def prepared(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Turn a function that returns a queryset into one that returns its rows.

    Its arguments are positional ids, strings, times or lists of them. It may only pass them on to
    filters, since it sees placeholders, and is run once for each combination of list lengths.
    An empty list matches no row.
    """

    @lru_cache(maxsize=64)
    def compile_for(lengths: tuple[int, ...]) -> tuple[Any, Any, str, Any]:
        slots = [_Slot(*span) for span in pairwise(accumulate(lengths, initial=0))]
        queryset: Any = build(*slots)  # type: ignore[arg-type, call-arg]
        compiler = queryset.query.get_compiler(queryset.db)
        return queryset, compiler, *compiler.as_sql()

    @wraps(build)
    def run(*arguments: Any) -> list[Row]:
        lists = [each if isinstance(each, list) else [each] for each in arguments]
        if not all(lists):
            return []
        queryset, compiler, sql, params = compile_for(tuple(map(len, lists)))
        # Other threads share the originals.
        queryset, compiler = queryset.all(), copy(compiler)
        connection = compiler.connection = connections[compiler.using]
        adapt = connection.ops.adapt_datetimefield_value
        values = [adapt(v) if isinstance(v, datetime) else v for each in lists for v in each]
        filled = [values[p.index] if isinstance(p, _Place) else p for p in params]
        compiler.as_sql = lambda: (sql, filled)
        queryset.query.get_compiler = lambda *_, **__: compiler
        return list(queryset._iterable_class(queryset))

    return run  # type: ignore[return-value]
