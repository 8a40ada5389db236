"""Bounded memory that one visitor cannot take from the others."""

import time
from collections import OrderedDict
from typing import Generic, NamedTuple, TypeVar

V = TypeVar("V")


class _Entry(NamedTuple, Generic[V]):
    value: V
    visitor: str
    expires: float


class FairTable(Generic[V]):
    """Values that expire. When full, the visitor who holds the most loses their oldest."""

    def __init__(self, capacity: int, seconds: float) -> None:
        self.capacity = capacity
        self.seconds = seconds
        self._entries: OrderedDict[str, _Entry[V]] = OrderedDict()
        self._keys_of: dict[str, OrderedDict[str, None]] = {}

    def get(self, key: str) -> V | None:
        entry = self._entries.get(key)
        return entry.value if entry and entry.expires > time.monotonic() else None

    def put(self, key: str, value: V, visitor: str) -> list[V]:
        """Store a value, and return the ones that expired or made room for it."""
        now = time.monotonic()
        self.discard(key)
        self._entries[key] = _Entry(value, visitor, now + self.seconds)
        self._keys_of.setdefault(visitor, OrderedDict())[key] = None
        dropped = []
        while self._entries:
            oldest = next(iter(self._entries))
            if self._entries[oldest].expires > now:
                if len(self._entries) <= self.capacity:
                    break
                largest_share = max(self._keys_of.values(), key=len)
                oldest = next(iter(largest_share))
            dropped.append(self._entries[oldest].value)
            self.discard(oldest)
        return dropped

    def discard(self, key: str) -> None:
        if entry := self._entries.pop(key, None):
            del self._keys_of[entry.visitor][key]
            if not self._keys_of[entry.visitor]:
                del self._keys_of[entry.visitor]
