"""What every job worker does at its start and at intervals, also while a long job runs.

Each must be quick, and safe to run on several hosts at once. Long work enqueues a job from here.
"""

from collections.abc import Callable

from django.core.management import call_command

from authoring.staging import abandoned_stages
from authoring.tasks import clear_stages
from jobs.running import forget_old_jobs
from learning.assets import remove_old_copies
from lti.tasks import sync_with_lms
from lti.verifying import forget_old_nonces
from quizzes.attempts import close_overdue, forget_visitors
from quizzes.models import Attempt
from teaching.tasks import resume_regrades

HOUR = 3600


def close_overdue_attempts() -> None:
    close_overdue(Attempt.objects.all())


def prune_finished_jobs() -> None:
    call_command("prune_db_task_results", min_age_days=7)


def clear_abandoned_imports() -> None:
    if abandoned_stages().exists():
        clear_stages.enqueue()


def clear_expired_sessions() -> None:
    call_command("clearsessions")


# The seconds from one run to the next, and what to run.
PERIODIC: list[tuple[float, Callable[[], None]]] = [
    (5, close_overdue_attempts),
    (60, resume_regrades),
    (10, sync_with_lms),
    (HOUR, forget_old_nonces),
    (HOUR, prune_finished_jobs),
    (HOUR, forget_old_jobs),
    (HOUR, clear_abandoned_imports),
    (HOUR, clear_expired_sessions),
    (HOUR, forget_visitors),
    (HOUR, remove_old_copies),
]
