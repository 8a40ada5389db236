import os
import signal
from datetime import timedelta

import pytest
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from parley.periodic import prune_finished_jobs
from tests.harness.site import Site, wait_until

pytestmark = pytest.mark.slow

OVERDUE_ATTEMPT = """
from datetime import timedelta
from django.utils import timezone
from tests.factories import make_course, make_lesson, make_user, quiz
lesson = make_lesson(make_course("timed"), body=quiz(1))
Attempt.objects.create(
    learner=make_user("late"), lesson=lesson, revision=lesson.published, number=1, possible=1,
    deadline=timezone.now() - timedelta(hours=1),
)
"""


def shell(site, code):
    imports = "from tests.parley.tasks import *"
    return site.run("shell", "-v0", "-c", f"{imports}\n{code}").stdout.strip()


def statuses(site):
    return shell(site, "print(*DBTaskResult.objects.values_list('status', flat=True))").split()


def runs(path):
    return [int(pid) for pid in path.read_text().split()] if path.exists() else []


@pytest.fixture
def two_workers(site):
    second = Site(site.data.with_name("second"), **site.env)
    second.start("jobs", ready="Waiting for jobs")
    yield site
    second.stop()


def test_workers_share_the_queue_and_run_again_only_what_was_cut_off(two_workers, tmp_path):
    site, slow, go = two_workers, tmp_path / "slow", tmp_path / "go"
    shell(site, f"note.enqueue('{slow}', until='{go}')")
    [first] = wait_until(lambda: runs(slow))

    # The other worker takes these, and meanwhile sees the slow job running.
    shell(site, f"for n in range(12): note.enqueue(f'{tmp_path}/quick{{n}}')")
    wait_until(lambda: statuses(site).count("SUCCESSFUL") == 12)
    assert [len(runs(path)) for path in tmp_path.glob("quick*")] == [1] * 12
    assert runs(slow) == [first]

    os.kill(first, signal.SIGKILL)
    wait_until(lambda: len(runs(slow)) == 2)
    go.touch()
    wait_until(lambda: statuses(site) == ["SUCCESSFUL"] * 13)


def test_a_failing_job_is_tried_once_and_a_deadly_one_three_times(site):
    shell(site, "fail.enqueue(); die.enqueue()")
    wait_until(lambda: "Giving it up" in site.output)
    tries = "print([len(job.worker_ids) for job in DBTaskResult.objects.failed()])"
    assert wait_until(lambda: shell(site, tries) == "[1, 3]")
    assert site.output.count("ValueError: No luck") == 1


def test_a_killed_job_worker_is_replaced_and_its_job_is_in_a_backup(site, tmp_path):
    slow, go = tmp_path / "slow", tmp_path / "go"
    shell(site, f"note.enqueue('{slow}', until='{go}'); note.enqueue('{tmp_path}/queued')")
    wait_until(lambda: runs(slow))
    os.kill(*site.children("jobs"), signal.SIGKILL)
    wait_until(lambda: len(runs(slow)) == 2)
    site.run("backup", tmp_path / "backup.zip")
    site.stop()

    restored = Site(tmp_path / "restored")
    restored.run("restore", tmp_path / "backup.zip")
    go.touch()
    restored.start("jobs", ready="Waiting for jobs")
    try:
        wait_until(lambda: statuses(restored) == ["SUCCESSFUL"] * 2)
    finally:
        restored.stop()
    assert len(runs(slow)) == 3


def test_an_overdue_attempt_closes_by_itself_while_a_long_job_runs(site, tmp_path):
    shell(site, f"note.enqueue('{tmp_path}/slow', until='{tmp_path}/never')\n{OVERDUE_ATTEMPT}")
    wait_until(lambda: shell(site, "print(Attempt.objects.open().count())") == "0")
    assert statuses(site) == ["RUNNING"]


@pytest.mark.django_db
def test_only_jobs_that_finished_long_ago_are_pruned(settings):
    settings.TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend"}}

    def job(status, days_ago):
        when = None if days_ago is None else timezone.now() - timedelta(days=days_ago)
        return DBTaskResult.objects.create(
            status=status, finished_at=when, args_kwargs={}, backend_name="default"
        )

    kept = {job("READY", None), job("RUNNING", None), job("SUCCESSFUL", 6)}
    job("SUCCESSFUL", 8)
    job("FAILED", 8)
    prune_finished_jobs()
    assert set(DBTaskResult.objects.all()) == kept
