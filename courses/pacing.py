"""Long writes as many short transactions, between which learners get their turn."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import QuerySet

Item = TypeVar("Item")
Tally = Callable[[int, int], object]  # is told how many are done, and of how many

TARGET = 0.08  # seconds for one transaction
MOST_ITEMS = 500


class Pace:
    """For one kind of write: `for batch in pace.batches(items): with pace.writing(): ...`.

    Batches grow and shrink to what this machine writes in `TARGET`, and never weigh under `least`.
    """

    def __init__(self, least: int = 1) -> None:
        self.least = self.size = least
        self._taken = least

    def batches(
        self, items: Iterable[Item], weigh: Callable[[Item], int] = lambda _: 1
    ) -> Iterator[list[Item]]:
        batch: list[Item] = []
        self._taken = 0
        for item in items:
            weight = weigh(item)
            if batch and (self._taken + weight > self.size or len(batch) == MOST_ITEMS):
                yield batch
                batch, self._taken = [], 0
            batch.append(item)
            self._taken += weight
        if batch:
            yield batch

    @contextmanager
    def writing(self) -> Iterator[None]:
        with transaction.atomic():
            began = time.monotonic()
            yield
        held = max(time.monotonic() - began, 0.001)
        would_fit = int(self._taken * TARGET / held)
        self.size = max(self.least, min(would_fit, 2 * max(self._taken, self.size)))


def delete_gently(rows: QuerySet[Any], tally: Tally | None = None, least: int = 5) -> int:
    """Delete rows with all that hangs on them, and return how many there were."""
    ids = list(rows.order_by().values_list("pk", flat=True))
    pace, gone = Pace(least), 0
    for batch in pace.batches(ids):
        with pace.writing():
            rows.model._base_manager.filter(pk__in=batch).only("pk").delete()
        gone += len(batch)
        if tally:
            tally(gone, len(ids))
    return gone
