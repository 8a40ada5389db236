"""A real `parley serve`, with its sandbox, in a process of its own."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
OURS = ("PARLEY_", "DJANGO_", "DATABASE_URL", "EMAIL_", "SECRET_KEY", "OIDC_", "GITHUB_")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    """Return the first true value of `condition()`, or fail."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting after {seconds} s"
        time.sleep(0.02)
    return value


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Site:
    def __init__(self, data, port=None, command=(sys.executable, ROOT / "manage.py"), **env):
        self.data = Path(data)
        self.data.mkdir(parents=True, exist_ok=True)
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = list(command)
        inherited = {key: value for key, value in os.environ.items() if not key.startswith(OURS)}
        self.env = inherited | {"PARLEY_DATA": str(self.data)} | env
        self.process = None
        self._log = self.data.with_suffix(".log")

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.stop()

    def copy(self, data, **env):
        shutil.copytree(self.data, data, ignore=shutil.ignore_patterns("*.sock"))
        return Site(data, **env)

    @property
    def output(self):
        """All that the server has printed since it last started."""
        return self._log.read_text()

    def run(self, *arguments, input="", check=True):
        """Run `parley ARGUMENTS` on this site's data and return the finished process."""
        command = [*self.command, *map(str, arguments)]
        options = {"env": self.env, "cwd": self.data.parent, "text": True, "timeout": 600}
        done = subprocess.run(command, input=input, capture_output=True, **options)
        assert not check or done.returncode == 0, done.stderr
        return done

    def start(self, *arguments, ready="Parley is running"):
        """Run `parley serve`, or the command given, and wait until it says that it is ready."""
        arguments = arguments or ("serve", "--port", self.port)
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*self.command, *map(str, arguments)],
                env=self.env,
                cwd=self.data.parent,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        wait_until(lambda: ready in self.output or self.process.poll() is not None, 180)
        assert self.process.poll() is None, self.output
        return self

    def stop(self, how=signal.SIGTERM):
        """Signal the server's process group and wait for the port to close."""
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, how)
            self.process.wait(timeout=30)
            wait_until(lambda: not is_listening(self.port))
            self.process = None

    def restart(self):
        self.stop()
        self.start()

    def processes(self):
        kinds = ("worker", "jobs", "sandbox")
        return [self.process.pid, *(pid for kind in kinds for pid in self.children(kind))]

    def children(self, kind):
        """Return the process ids of the server's living "worker", "jobs" or "sandbox" processes."""
        title = {"worker": "parley: web", "jobs": "parley: job", "sandbox": "-m sandbox"}[kind]
        listing = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], text=True)
        rows = (line.split(maxsplit=3) for line in listing.splitlines())
        return [
            int(pid)
            for pid, parent, state, command in rows
            if int(parent) == self.process.pid and not state.startswith("Z") and title in command
        ]
