"""The web server: granian workers, forked from a process that has the site loaded."""

import gc
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from copy import deepcopy
from functools import partial
from multiprocessing.process import BaseProcess
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from django.urls import reverse
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server.mp import MPServer, WorkerProcess

CAN_FORK = sys.platform == "linux"  # on macOS a fork is not safe
POOL = {"min_size": 1, "max_size": 16, "timeout": 5, "reconnect_timeout": 3}


def claim(host: str, port: int) -> tuple[str, int]:
    """Return the IP address and port to listen on, or say why they cannot be used."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        # granian would share a port with another Parley without a word, so try it first.
        with socket.socket(family) as trial:
            trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            trial.bind((host, port))
            return trial.getsockname()[:2]
    except (OSError, OverflowError, TypeError) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise CommandError(f"Cannot listen on {host} port {port}: {cause}.") from None


def _exit_with_parent() -> None:
    def watch(parent: BaseProcess) -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, args=[multiprocessing.parent_process()], daemon=True).start()


def _start_worker() -> Any:
    from parley.wsgi import application

    # Ctrl-C is for the parent. A worker that gets two signals at once can miss both.
    os.setpgid(0, 0)
    _exit_with_parent()
    if connection.vendor == "postgresql":
        # A connection for each thread would be more than PostgreSQL allows by default.
        connection.settings_dict["CONN_MAX_AGE"] = 0
        connection.settings_dict["OPTIONS"]["pool"] = POOL
    return application


def run_apart(work: Callable[[], None]) -> None:
    """Do `work` in a passing process, so that no worker inherits its memory or its threads."""
    if not CAN_FORK:
        return work()
    connection.close()
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), _exit_with_parent) as process:
        return process.submit(work).result()


def load_site() -> None:
    """Import the middleware and every view, so that no worker has to."""
    import parley.wsgi  # noqa: F401

    reverse("account_login")


def serve(address: str, port: int, workers: int) -> None:
    """Serve until SIGINT or SIGTERM. A worker that dies is replaced."""
    connection.close()
    if CAN_FORK:
        # Forked workers share the loaded code's memory, and start at once.
        WorkerProcess._spawn_method = "fork"
        gc.freeze()
    while True:
        server = MPServer(
            "parley.wsgi:application",
            address=address,
            port=port,
            interface=Interfaces.WSGI,
            http=HTTPModes.http1,
            websockets=False,
            workers=workers,
            blocking_threads=settings.THREADS,
            backlog=2048,
            backpressure_timeout=10_000,
            respawn_failed_workers=True,
            workers_kill_timeout=2,
            log_level=LogLevels.error,
            log_dictconfig=deepcopy(settings.LOGGING),
        )
        # Closing the terminal should end Parley, where granian would take it as a cue to reload.
        server.on_startup(partial(signal.signal, signal.SIGHUP, signal.getsignal(signal.SIGHUP)))
        try:
            server.serve(target_loader=_start_worker, wrap_loader=False)
        except SystemExit:
            # granian gives up when a worker dies twice in a few seconds. A site should not.
            if not server.interrupt_signal:
                continue
        gc.unfreeze()
        return
