"""A real sandbox process for the whole test run."""

import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@contextmanager
def running_sandbox(*command):
    """Start a sandbox as the site does, and give its process and the path of its socket."""
    # Not tmp_path: a socket's path must be short.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sandbox.sock")
        arguments = [*(command or ["-m", "sandbox"]), "--socket", path, "--exit-with-parent"]
        with subprocess.Popen([sys.executable, *arguments], cwd=ROOT, env={}) as process:
            try:
                while not is_listening(path):
                    assert process.poll() is None, "The sandbox did not start."
                    time.sleep(0.02)
                yield process, path
            finally:
                process.terminate()


def is_listening(path):
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


@pytest.fixture(scope="session")
def sandbox_socket():
    with running_sandbox() as (_, path):
        yield path


@pytest.fixture
def sandbox(sandbox_socket, settings):
    """Point the site at the running sandbox."""
    settings.SANDBOX_URL = ""
    settings.SANDBOX_SOCKET = sandbox_socket
