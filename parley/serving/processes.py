"""Child processes that end when their parent does."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.process import BaseProcess
from typing import Any

import django
from django.apps import apps
from django.db import connection
from django.utils.module_loading import import_string
from setproctitle import setproctitle

# A fork starts at once and shares its parent's memory. On macOS it is not safe.
CAN_FORK = sys.platform == "linux"


def start(name: str, function: str, *arguments: Any, fork: bool = CAN_FORK) -> BaseProcess:
    """Call `function`, a dotted path, in a process that `ps` lists as "parley: NAME"."""
    connection.close()  # two processes must not share it
    context: Any = multiprocessing.get_context("fork" if fork else "spawn")
    process: BaseProcess = context.Process(target=_run, args=[name, function, *arguments])
    process.start()
    return process


def _run(name: str, function: str, *arguments: Any) -> None:
    setproctitle(f"parley: {name}")
    # In a group of its own, Ctrl-C does not reach it, so the parent decides what stops first.
    os.setpgid(0, 0)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _exit_with_parent()
    if not apps.ready:
        django.setup()
    import_string(function)(*arguments)
    os._exit(0)  # as a fork does; granian's threads abort if Python is torn down under them


def _exit_with_parent() -> None:
    def watch(parent: BaseProcess) -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, args=[multiprocessing.parent_process()], daemon=True).start()


def run_apart(work: Callable[[], None]) -> None:
    """Do `work` in a passing process, so that no worker inherits its memory or its threads."""
    if not CAN_FORK:
        return work()
    connection.close()
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), _exit_with_parent) as process:
        return process.submit(work).result()
