"""Jobs for a real site to run."""

import os
import signal
from pathlib import Path

from django_tasks import task

from tests.harness.site import wait_until


@task
def note(path, until=None):
    """Write down this process's id, then wait for the file `until`."""
    with Path(path).open("a") as file:
        print(os.getpid(), file=file)
    wait_until(lambda: until is None or Path(until).exists())


@task
def die():
    os.kill(os.getpid(), signal.SIGKILL)


@task
def fail():
    raise ValueError("No luck")
