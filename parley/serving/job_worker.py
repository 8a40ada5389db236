"""The job worker. Any number of them, on any hosts, share the queue in the database.

Each job runs in a process of its own, which gives its memory back when it ends. That process
holds a lock that ends with it, so a running job whose lock is free was cut off.
"""

import fcntl
import logging
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

from django.conf import settings
from django.core.management import call_command
from django.db import InterfaceError, OperationalError, close_old_connections, connection
from django.db.models import Q
from django_tasks import TaskResultStatus
from django_tasks_db.models import DBTaskResult

from jobs.running import give_up
from parley.periodic import PERIODIC
from parley.serving import processes

logger = logging.getLogger(__name__)

POLL = 0.25  # seconds
MAX_TRIES = 3  # or a job that uses up the memory would be run for ever
# What a job ends with when it loses the database, or its process is told twice to stop.
CUT_OFF_BY = [
    "django.db.utils.OperationalError",
    "django.db.utils.InterfaceError",
    "builtins.SystemExit",
]


class CutOff(Exception):
    """A job's process ended before the job did, each time that it was tried."""


def work() -> None:
    """Run queued jobs, one at a time, and the periodic work, until the process is ended."""
    chores = [(1, requeue_cut_off), *PERIODIC]
    due = dict.fromkeys(chores, 0.0)
    job: BaseProcess | None = None
    while True:
        for (seconds, chore), when in due.items():
            if time.monotonic() >= when:
                due[seconds, chore] = time.monotonic() + seconds
                with _surviving(chore.__name__):
                    chore()
        if job is None or not job.is_alive():
            with _surviving("reading the queue"):
                if DBTaskResult.objects.ready().exists():
                    job = processes.start("job", "parley.serving.job_worker.run_next")
        if job and job.is_alive():
            job.join(POLL)
        else:
            time.sleep(POLL)


@contextmanager
def _surviving(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        expected = isinstance(error, OperationalError | InterfaceError)
        logger.error("The job worker failed in %s: %s", what, error, exc_info=not expected)
        close_old_connections()
        time.sleep(1)


def run_next() -> None:
    key = secrets.randbits(62)
    with _surviving("running a job"), _lock(key):
        options = ["--batch", "--max-tasks=1", "--no-reload", "--no-startup-delay"]
        call_command("db_worker", *options, worker_id=str(key), skip_checks=True)


@contextmanager
def _lock(key: int) -> Iterator[bool]:
    """Try to hold the lock with this number. It is let go if the process or its host dies."""
    if connection.vendor == "sqlite":
        with (settings.DATA_DIR / "jobs.lock").open("a") as file:
            try:
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, key)
                taken = True
            except (BlockingIOError, PermissionError):
                taken = False
            yield taken
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s)", [key])
        [taken] = cursor.fetchone()
    yield taken
    if taken:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [key])


def requeue_cut_off() -> None:
    """Queue again each job that lost its process or its database, or is in a restored backup."""
    running = Q(status=TaskResultStatus.RUNNING)
    failed = Q(status=TaskResultStatus.FAILED, exception_class_path__in=CUT_OFF_BY)
    unfinished = DBTaskResult.objects.filter(running | failed)
    for pk, workers in unfinished.values_list("pk", "worker_ids"):
        # `db_worker` run by hand takes no lock, so nothing can be told about its jobs.
        if not workers[-1].isdecimal():
            continue
        with _lock(int(workers[-1])) as abandoned:
            # Read again under the lock: it may have finished, or another worker may have it now.
            if abandoned and (job := unfinished.filter(pk=pk, worker_ids=workers).first()):
                _try_again(job)


def _try_again(job: DBTaskResult) -> None:
    if len(job.worker_ids) >= MAX_TRIES:
        logger.error("The job %s was cut off %s times. Giving it up.", job.task_path, MAX_TRIES)
        give_up(str(job.pk))
        job.set_failed(CutOff(f"The job was cut off {MAX_TRIES} times."))
        return
    logger.warning("The job %s was cut off. Queueing it again.", job.task_path)
    job.status, job.finished_at = TaskResultStatus.READY, None
    job.save(update_fields=["status", "finished_at"])
