"""A throwaway PostgreSQL. As a program, it runs a command with DATABASE_URL pointing at one."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.harness.site import free_port


def _programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    assert initdb, "These tests need PostgreSQL's server programs, such as initdb."
    return Path(initdb).parent


class Postgres:
    def __init__(self, port=None, durable=False, keep=None):
        """With `keep`, its files are in that folder, and stay there for the next time."""
        self.keep = keep
        self.port = port or free_port()
        self.url = f"postgres://parley@127.0.0.1:{self.port}/postgres"
        self.durable = durable
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None

    def __enter__(self):
        self.folder = self.keep or Path(tempfile.mkdtemp(prefix="parley-postgres-"))
        if not (self.folder / "data").exists():
            self._create()
        self.start()
        return self

    def __exit__(self, *exception):
        if self.keep:
            self._run("pg_ctl", "stop", "--wait", "--timeout", "600", "--mode", "fast")
        else:
            self.stop()
            shutil.rmtree(self.folder)

    def _create(self):
        self.folder.mkdir(exist_ok=True)
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "-U", "parley", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")

    def _run(self, program, *arguments):
        command = [_programs() / program, "-D", "data", *arguments]
        subprocess.run(
            command, user=self.user, cwd=self.folder, stdout=subprocess.DEVNULL, check=True
        )

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync={'on' if self.durable else 'off'}"
        self._run("pg_ctl", "start", "--wait", "--log", "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode", "immediate")


if __name__ == "__main__":
    with Postgres() as postgres:
        status = subprocess.call(sys.argv[1:], env=os.environ | {"DATABASE_URL": postgres.url})
    sys.exit(status)
