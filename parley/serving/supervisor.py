"""Keeping the site's processes running: web workers, the job worker and the sandbox."""

import fcntl
import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from typing import Any, NoReturn, Self

from django.conf import settings
from django.core.management import CommandError

from parley.middleware.health import sandbox_answers
from parley.serving import processes

logger = logging.getLogger(__name__)

TIME_TO_STOP = 2  # seconds


class Child:
    """A process that is started again whenever it ends, less eagerly if it keeps ending."""

    def __init__(self, name: str, function: str, *arguments: Any, fork: bool) -> None:
        self.name = name
        self.call = (function, *arguments)
        self.fork = fork
        self.pause = 0.0
        self.due: float | None = None
        self.start()

    def start(self) -> None:
        self.process: BaseProcess = processes.start(self.name, *self.call, fork=self.fork)
        self.started = time.monotonic()
        self.due = None

    def tend(self) -> None:
        now = time.monotonic()
        if self.due is None and not self.process.is_alive():
            status = self.process.exitcode
            logger.warning("The %s ended with status %s. Restarting it.", self.name, status)
            self.pause = 0 if now - self.started > 10 else min(self.pause + 0.5, 5)
            self.due = now + self.pause
        if self.due is not None and now >= self.due:
            self.start()


class Supervisor:
    """Its children run until the `with` block ends."""

    def __init__(self, fork: bool = processes.CAN_FORK) -> None:
        self.fork = fork
        self.children: list[Child] = []
        self.stopping = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for child in self.children:
            child.process.terminate()
        deadline = time.monotonic() + TIME_TO_STOP
        for child in self.children:
            child.process.join(max(0, deadline - time.monotonic()))
            child.process.kill()
            child.process.join()

    def add(self, name: str, function: str, *arguments: Any) -> Child:
        self.children.append(Child(name, function, *arguments, fork=self.fork))
        return self.children[-1]

    def tend(self) -> None:
        time.sleep(0.05)
        for child in self.children:
            child.tend()

    def run(self) -> None:
        while not self.stopping:
            self.tend()

    def stop(self, *_: object) -> None:
        """Make `run` return. This can be a signal's handler."""
        self.stopping = True

    @contextmanager
    def in_background(self) -> Iterator[None]:
        thread = threading.Thread(target=self.run)
        thread.start()
        try:
            yield
        finally:
            self.stop()
            thread.join()


def become_sandbox(*options: str) -> NoReturn:
    """Replace this process, which leaves no setting or secret in the sandbox's memory."""
    os.chdir(settings.PACKAGE_DIR.parent)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.execve(sys.executable, [sys.executable, "-m", "sandbox", *options], {})


@contextmanager
def sandbox_socket() -> Iterator[None]:
    """Keep the socket for this site. A second site's sandbox would take it from the first."""
    if settings.SANDBOX_URL:
        yield
        return
    settings.SANDBOX_SOCKET.parent.mkdir(mode=0o700, exist_ok=True)
    with (settings.DATA_DIR / "sandbox.lock").open("w") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise CommandError(
                f"Parley is already running on {settings.DATA_DIR}. "
                "Stop it first, or set PARLEY_DATA to another folder."
            ) from None
        yield


def add_sandbox(supervisor: Supervisor) -> Child | None:
    """Start the sandbox, unless PARLEY_SANDBOX_URL names another."""
    if settings.SANDBOX_URL:
        return None
    options = ["--socket", os.fspath(settings.SANDBOX_SOCKET), "--exit-with-parent"]
    return supervisor.add("sandbox", "parley.serving.supervisor.become_sandbox", *options)


def wait_for_sandbox(sandbox: Child | None) -> None:
    """Lessons work without it, so this gives up on one that ends or takes long."""
    deadline = time.monotonic() + 30
    while sandbox and sandbox.process.is_alive() and time.monotonic() < deadline:
        if sandbox_answers():
            return
        time.sleep(0.03)


@contextmanager
def supervised_sandbox() -> Iterator[None]:
    """Keep a sandbox answering for the length of the block."""
    with sandbox_socket(), Supervisor() as supervisor:
        wait_for_sandbox(add_sandbox(supervisor))
        with supervisor.in_background():
            yield
