"""A job's life: it is started by a view, run by the worker, and at last forgotten."""

import time
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.db import IntegrityError, InterfaceError, OperationalError, transaction
from django.http import HttpRequest
from django.utils import timezone
from django_tasks.base import Task

from accounts.models import User
from courses.access import Rights, rights_in
from courses.models import Course
from courses.pacing import Pace, delete_gently
from jobs.models import Job, UploadPart

PART_BYTES = 1_000_000
PATIENCE = 2  # seconds for which a view waits, so that a quick job needs no page of its own
KEPT = timedelta(days=7)


class Busy(Exception):
    """Another job is working on the same subject."""


class Stopped(Exception):
    """A job must not go on. The message is for its user."""


def as_job(work: Callable[[Job], str]) -> Callable[[int], None]:
    """Wrap `work`, which returns what to tell the user, as a task that takes a job's id."""

    @wraps(work)
    def run(job_id: int) -> None:
        if (job := Job.objects.unfinished().filter(pk=job_id).first()) is None:
            return
        try:
            job.finish(work(job))
        except Stopped as reason:
            job.finish(str(reason), failed=True)
        except (OperationalError, InterfaceError):
            raise  # The database is away, and the worker will queue the job again.
        except Exception:
            job.finish(job.if_broken, failed=True)
            raise
        delete_gently(job.upload_parts.all())

    return run


def start(task: Task[Any, Any], job: Job, upload: bytes = b"") -> Job:
    """Queue a new job and wait a moment for it. A second press gets the job of the first."""
    if upload:
        job.save()
        pace = Pace()
        for offsets in pace.batches(range(0, len(upload), PART_BYTES)):
            with pace.writing():
                for offset in offsets:
                    job.upload_parts.create(data=upload[offset : offset + PART_BYTES])
    with transaction.atomic():
        if (twin := _claim(job)) is None:
            job.task_id = task.enqueue(job.pk).id
            job.save(update_fields=["task_id"])
    return _wait_for(twin or job)


@transaction.atomic
def run_at_once(task: Task[Any, Any], job: Job) -> Job:
    """For work so small that one transaction holds it. It does not wait behind long jobs."""
    if twin := _claim(job):
        return twin
    task.call(job.pk)
    job.refresh_from_db()
    return job


def _claim(job: Job) -> Job | None:
    """Store the job, or else return the one that is already doing the same for the same user."""
    try:
        with transaction.atomic():
            job.save()
    except IntegrityError:
        other = Job.objects.filter(subject=job.subject).latest("pk")
        if (other.user, other.title, other.arguments) != (job.user, job.title, job.arguments):
            raise Busy from None
        return other
    return None


def _wait_for(job: Job) -> Job:
    end = time.monotonic() + (PATIENCE if transaction.get_autocommit() else 0)
    job.refresh_from_db()
    while not job.finished_at and time.monotonic() < end:
        time.sleep(0.1)
        job.refresh_from_db()
    return job


def upload_of(job: Job) -> bytes:
    return b"".join(job.upload_parts.order_by("pk").values_list("data", flat=True).iterator(1))


def user_today(job: Job) -> User:
    job.refresh_from_db(fields=["user"])
    if job.user is None or not job.user.is_active:
        raise Stopped("Your account was closed, so nothing was changed.")
    return job.user


def rights_today(job: Job, course: Course) -> Rights:
    """A role may have been removed since the job was asked for."""
    request = HttpRequest()
    request.user = user_today(job)
    return rights_in(request, course)


def give_up(task_id: str) -> None:
    """The worker will not run this task again."""
    for job in Job.objects.unfinished().filter(task_id=task_id):
        job.finish(job.if_broken, failed=True)


def forget_old_jobs() -> None:
    old = Job.objects.filter(created_at__lt=timezone.now() - KEPT)
    delete_gently(UploadPart.objects.filter(job__in=old))
    delete_gently(old)
