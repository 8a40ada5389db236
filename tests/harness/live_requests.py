"""Keeps the live server's requests inside the test that made them.

A page may still be saving when its test ends. That write would meet the emptying of the database.
"""

import threading
from contextlib import closing

import pytest

PATIENCE = 60  # seconds


class Gate:
    """A WSGI application that passes requests on while it is open."""

    def __init__(self, application):
        self.application = application
        self.is_open = False
        self.running = 0
        self.changed = threading.Condition()

    def __call__(self, environ, start_response):
        if not self._enter():
            start_response("503 Service Unavailable", [])
            return
        try:
            with closing(self.application(environ, start_response)) as response:
                yield from response
        finally:
            self._leave()

    def _enter(self):
        with self.changed:
            if self.is_open:
                self.running += 1
            return self.is_open

    def _leave(self):
        with self.changed:
            self.running -= 1
            self.changed.notify_all()

    def open(self):
        self.is_open = True

    def close(self):
        """Refuse new requests, and wait for those under way."""
        with self.changed:
            self.is_open = False
            ended = self.changed.wait_for(lambda: self.running == 0, PATIENCE)
        assert ended, "A request outlived its test."


@pytest.fixture(scope="session")
def _gate(live_server):
    server = live_server.thread.httpd
    gate = Gate(server.get_app())
    server.set_app(gate)
    return gate


@pytest.fixture(autouse=True)
def _requests_end_with_their_test(request):
    if "live_server" not in request.fixturenames:
        yield
        return
    request.getfixturevalue("transactional_db")  # first, so that it is emptied last
    gate = request.getfixturevalue("_gate")
    gate.open()
    yield
    gate.close()
