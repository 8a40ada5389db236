"""The job that talks to each LMS, so that no learner waits for one."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.core.cache import cache
from django.utils import timezone
from django_tasks import task

from learning.grades import is_being_regraded
from lti.attributions import note_work
from lti.calls import LmsError, Services, refresh_keys
from lti.columns import make_columns
from lti.grades import TOO_SOON, cells_of, send
from lti.members import dismiss_staff
from lti.models import Link
from lti.roster import follow_roster
from lti.sweep import hurry_changed

logger = logging.getLogger(__name__)

QUEUED = "lti:queued"
TURN = 20  # seconds, after which other jobs get theirs
LEASE = timedelta(minutes=5)  # after which a class whose job was cut off is taken up again
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
FIRST_RETRY, SLOWEST_RETRY = timedelta(seconds=30), timedelta(minutes=10)


def sync_with_lms() -> None:
    hurry_changed()
    _queue()


def _queue() -> None:
    # One is enough, however long it waits behind an import.
    if Link.objects.due().exists() and cache.add(QUEUED, True, LEASE.total_seconds()):
        sync_links.enqueue()


@task
def sync_links() -> None:
    cache.delete(QUEUED)
    end = time.monotonic() + TURN
    for pk in list(Link.objects.due().values_list("pk", flat=True)):
        if time.monotonic() > end:
            return _queue()
        row = Link.objects.filter(pk=pk)
        if row.due().update(busy_until=timezone.now() + LEASE) and (link := row.first()):
            _sync(link)


def _sync(link: Link) -> None:
    began = timezone.now()
    is_in_use = link.members.filter(launched_at__gt=began - 30 * DAY).exists()
    next_round = began + (HOUR if is_in_use else DAY)
    lists_due_at, has_more = link.lists_due_at, False
    troubles: list[str] = []
    with Services(link.platform) as services:
        if not link.is_allowed():
            dismiss_staff(link)
            lists_due_at = next_round
        else:
            if lists_due_at <= began:
                with _noting("Keys", troubles):
                    refresh_keys(link.platform, older_than=HOUR)
                with _noting("Class list", troubles):
                    follow_roster(link, services)
                with _noting("Columns", troubles):
                    make_columns(link, services)
                if not troubles:
                    lists_due_at = next_round
            with _noting("Grades", troubles):
                note_work(link)
                has_more = not _send_grades(link, services)

    failures = link.failures + 1 if troubles else 0
    due_at = lists_due_at
    if has_more:
        due_at = timezone.now()
    elif troubles:
        due_at = began + min(FIRST_RETRY * failures, SLOWEST_RETRY)
    # A time that was changed meanwhile asks for another round, and stays.
    row = Link.objects.filter(pk=link.pk)
    row.filter(lists_due_at=link.lists_due_at).update(lists_due_at=lists_due_at)
    row.filter(due_at=link.due_at).update(due_at=due_at)
    row.update(failures=failures, trouble="\n".join(troubles), busy_until=timezone.now())


@contextmanager
def _noting(step: str, troubles: list[str]) -> Iterator[None]:
    """A step that fails holds up neither the next step nor another class."""
    try:
        yield
    except LmsError as error:
        troubles.append(f"{step}: {error}")
    except Exception:
        logger.exception("A round with an LMS failed at: %s", step)
        troubles.append(f"{step}: Parley failed, and has logged why.")


def _send_grades(link: Link, services: Services) -> bool:
    """Send one at a time, as Canvas asks. Say whether there was time for all."""
    too_soon, end = None, time.monotonic() + TURN
    for cell in cells_of(link):
        if cell.is_due and cell.column.url:
            if is_being_regraded(link.course):
                return True  # its end brings another round
            try:
                send(cell, services)
            except LmsError as error:
                if error.status != TOO_SOON:
                    raise
                too_soon = error
            if time.monotonic() > end:
                return False
    if too_soon:
        raise too_soon
    return True
