"""Keeping the sandbox running beside the site."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from parley.health import sandbox_answers

logger = logging.getLogger(__name__)

CODE_DIR = settings.PACKAGE_DIR.parent


def sandbox_command(*options: str) -> list[str]:
    """Return the command line. Run it in CODE_DIR with an empty environment: it gets no secret."""
    return [sys.executable, "-m", "sandbox", *options]


class Sandbox(threading.Thread):
    """Runs the sandbox, and runs it again whenever it ends."""

    def __init__(self) -> None:
        super().__init__(name="sandbox", daemon=True)
        self.stopping = threading.Event()
        self.has_ended = False

    def run(self) -> None:
        command = sandbox_command("--socket", os.fspath(settings.SANDBOX_SOCKET))
        pause = 0.0
        while not self.stopping.wait(pause):
            started = time.monotonic()
            # In a group of its own, Ctrl-C does not reach it, so the site stops first.
            process = subprocess.Popen(
                [*command, "--exit-with-parent"],
                env={},
                cwd=CODE_DIR,
                stdin=subprocess.DEVNULL,
                process_group=0,
            )
            while process.poll() is None:
                if self.stopping.wait(0.1):
                    process.kill()  # it holds nothing worth saving
                    process.wait()
                    return
            self.has_ended = True
            logger.warning("The sandbox ended with status %s. Restarting it.", process.returncode)
            pause = 0 if time.monotonic() - started > 10 else min(pause + 0.5, 5)

    def wait_until_ready(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self.is_alive() and not self.has_ended and time.monotonic() < deadline:
            if sandbox_answers():
                return
            time.sleep(0.03)


@contextmanager
def supervised_sandbox() -> Iterator[Sandbox]:
    """Run the sandbox for the length of the block, unless PARLEY_SANDBOX_URL names another."""
    sandbox = Sandbox()
    if settings.SANDBOX_URL:
        yield sandbox
        return
    settings.SANDBOX_SOCKET.parent.mkdir(mode=0o700, exist_ok=True)
    sandbox.start()
    try:
        yield sandbox
    finally:
        sandbox.stopping.set()
        sandbox.join()
