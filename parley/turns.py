"""Under load, requests take turns.

A worker has many threads so that streams can stay open. When they all run Python at once they
fight over the interpreter, and the one that holds the database's write lock is starved of it.
"""

import threading

from django.http import HttpRequest, HttpResponseBase

from parley.middleware import Handler

AT_ONCE = 2
PATIENCE = 0.05  # seconds


class TurnsMiddleware:
    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response
        self.queue = threading.Lock()
        self.changed = threading.Condition()
        self.running: list[HttpRequest] = []

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        with self.queue, self.changed:
            if not self.changed.wait_for(lambda: len(self.running) < AT_ONCE, PATIENCE):
                # The oldest is a long job, or waits on a client or the sandbox. Stop counting it.
                self.running.pop(0)
            self.running.append(request)
        try:
            return self.get_response(request)
        finally:
            with self.changed:
                if request in self.running:
                    self.running.remove(request)
                    self.changed.notify()
