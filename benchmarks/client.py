"""The thinnest HTTP client that will do, so that the times are the server's."""

import gzip
import time
from dataclasses import dataclass
from http.client import HTTPConnection
from urllib.parse import urlencode

CSRF_SECRET = "b" * 32


class Refused(Exception):
    def __init__(self, method, path, reply):
        super().__init__(f"{method} {path}: {reply.status} {reply.text[:300]}")
        self.reply = reply


@dataclass
class Reply:
    status: int
    body: bytes
    compressed: bool
    seconds: float

    @property
    def text(self):
        return (gzip.decompress(self.body) if self.compressed else self.body).decode(
            errors="replace"
        )

    def saying(self, words):
        """Make sure that what was timed is the real thing."""
        assert words in self.text, f"{words!r} is not in {self.text[:2000]}"
        return self


class Person:
    """One session on one kept-alive connection. Anything but a 2xx answer raises `Refused`."""

    def __init__(self, port, session=""):
        self.connection = HTTPConnection("127.0.0.1", port, timeout=300)
        self.session = session

    def get(self, path, **headers):
        return self.send("GET", path, None, headers)

    def post(self, path, fields, htmx=True):
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        headers |= {"HX-Request": "true"} if htmx else {}
        return self.send("POST", path, urlencode(fields, doseq=True).encode(), headers)

    def send(self, method, path, body, headers):
        headers = {
            "Cookie": f"sessionid={self.session}; csrftoken={CSRF_SECRET}",
            "X-CSRFToken": CSRF_SECRET,
            "Accept-Encoding": "gzip",
            **headers,
        }
        started = time.perf_counter()
        try:
            self.connection.request(method, path, body, headers)
            response = self.connection.getresponse()
            body = response.read()
        except Exception:
            self.connection.close()
            raise
        seconds = time.perf_counter() - started
        reply = Reply(response.status, body, "Content-Encoding" in response.headers, seconds)
        if reply.status >= 300:
            raise Refused(method, path, reply)
        return reply
