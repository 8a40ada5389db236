"""How much of the site one address may spend on the sandbox. Each worker keeps its own count."""

import threading
import time
from collections import Counter

from django.conf import settings

MAX_BODY = 64 * 1024
MAX_TARGET = 4096
REPLY_SECONDS = 75  # the sandbox ends a listen stream itself, after 60


class Rate:
    """At most `limit` requests from an address in each span of `seconds`."""

    def __init__(self, limit: int, seconds: float) -> None:
        self.limit = limit
        self.seconds = seconds
        self._lock = threading.Lock()
        self._counts: Counter[str] = Counter()
        self._reset_at = 0.0

    def allows(self, address: str) -> bool:
        with self._lock:
            if (now := time.monotonic()) >= self._reset_at:
                self._counts.clear()
                self._reset_at = now + self.seconds
            self._counts[address] += 1
            return self._counts[address] <= self.limit


class Streams:
    """Each open stream holds a thread, so pages keep a quarter, and no address gets the rest."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: Counter[str] = Counter()

    def take(self, address: str) -> bool:
        with self._lock:
            in_all, by_address = self._open.total(), self._open[address]
            if in_all >= settings.THREADS * 3 // 4 or by_address >= settings.THREADS * 5 // 8:
                return False
            self._open[address] += 1
            return True

    def release(self, address: str) -> None:
        with self._lock:
            self._open -= Counter([address])


# A class of 60, all polling a task four times a second, makes 1,200 requests in five seconds.
rate = Rate(limit=1500, seconds=5)
streams = Streams()
