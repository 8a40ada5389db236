"""A real sandbox process for the whole test run."""

import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.harness.site import ROOT, is_listening, wait_until


@contextmanager
def running_sandbox(*command, port=None):
    """Start a sandbox as the site does, and give its process and the path of its socket."""
    # Not tmp_path: a socket's path must be short.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sandbox.sock")
        place = ["--port", str(port)] if port else ["--socket", path]
        arguments = [sys.executable, *(command or ["-m", "sandbox"]), *place, "--exit-with-parent"]
        with subprocess.Popen(arguments, cwd=ROOT, env={}) as process:

            def is_ready():
                assert process.poll() is None, "The sandbox did not start."
                return is_listening(port) if port else accepts(path)

            try:
                wait_until(is_ready)
                yield process, path
            finally:
                process.terminate()


def accepts(path):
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
