"""The fault run: learners work while the site is killed, runs out of disk and loses its database.

Linux only. Exits non-zero if an acknowledged write is lost or doubled, or an error is dishonest.
"""

import json
import os
import resource
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPException

from benchmarks.client import Refused
from benchmarks.rows import COURSE, filled_in
from benchmarks.stage import staged
from tests.harness.site import wait_until

LEARNERS, LESSONS = 200, 6
STORED = """
import json
from django.db.models import Count
mine = {"learner__email__startswith": "crowd"}
attempts = Attempt.objects.filter(**mine).annotate(answered=Count("answers"))
print(json.dumps([
    *(["quiz", *row] for row in attempts.values_list("learner__name", "lesson__slug", "right", "answered")),
    *(["tick", *row] for row in Completion.objects.filter(**mine).values_list("learner__name", "lesson__slug")),
]))
"""


def study(stage, number, acknowledged, mishaps):
    """Take each quiz and mark each lesson. Like a person, send again what got no answer."""
    learner, deadline = stage.person(number), time.monotonic() + 600

    def insist(send, *arguments):
        while time.monotonic() < deadline:
            try:
                return send(*arguments)
            except (OSError, HTTPException):
                mishaps.append("no answer")
            except Refused as refusal:
                mishaps.append(f"status {refusal.reply.status}")
            time.sleep(0.5)
        raise TimeoutError(f"learner {number} never got an answer")

    for slug in stage.facts["lessons"][:LESSONS]:
        path = f"{stage.path(COURSE)}{slug}/"
        insist(learner.post, *filled_in(insist(learner.get, path).text, "Right"))
        acknowledged.append(("quiz", f"crowd{number}", slug, 5, 5))
        insist(learner.post, path + "complete/", {"state": "complete"}).saying("Completed.")
        acknowledged.append(("tick", f"crowd{number}", slug))


def kill_during_a_class(stage):
    site, acknowledged, mishaps = stage.site, [], []
    writes = 2 * LEARNERS * LESSONS
    with ThreadPoolExecutor(LEARNERS) as pool:
        work = [pool.submit(study, stage, n, acknowledged, mishaps) for n in range(LEARNERS)]
        for step, victim in enumerate(["worker", "worker", "sandbox", "everything"], start=1):
            wait_until(lambda due=writes * step / 6: len(acknowledged) >= due, 300)
            pids = site.processes() if victim == "everything" else site.children(victim)
            for pid in pids:
                os.kill(pid, signal.SIGKILL)
            print(f"  killed {victim} ({len(pids)}) after {len(acknowledged)} writes", flush=True)
        log = site.output
        site.restart()
        for learner in work:
            learner.result()

    stored = json.loads(site.run("shell", "-v0", "-c", STORED).stdout)
    stored, acknowledged = Counter(map(tuple, stored)), Counter(acknowledged)
    lost, doubled = (acknowledged - stored).total(), (stored - acknowledged).total()
    print(f"  {acknowledged.total()} acknowledged, {lost} lost, {doubled} doubled")
    print(f"  learners met: {dict(Counter(mishaps))}")
    assert (acknowledged.total(), lost, doubled) == (writes, 0, 0)
    assert set(mishaps) == {"no answer"}, log + site.output
    assert "locked" not in log + site.output


@contextmanager
def no_room_on_disk(stage):
    """Make the kernel refuse every write that a worker makes to a file."""
    workers = stage.site.children("worker")
    for pid in workers:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    yield
    for pid in workers:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)


@contextmanager
def no_database(stage):
    stage.postgres.stop()
    yield
    stage.postgres.start()


def outage(stage, fault):
    learner, path = stage.person(LEARNERS), stage.path(COURSE + "{lesson}/")

    def mark():
        try:
            return learner.post(path + "complete/", {"state": "complete"})
        except Refused as refusal:
            return refusal.reply

    with fault(stage):
        reply = mark().saying("may not have been saved")
        assert reply.status == 503
    began = time.monotonic()
    wait_until(lambda: mark().status == 200)
    learner.get(path).saying("Mark as not complete")
    waited = time.monotonic() - began
    print(f"  {fault.__name__}: 503 in {reply.seconds:.1f} s, well again {waited:.1f} s after")


if __name__ == "__main__":
    for name, fault in [("SQLite", no_room_on_disk), ("PostgreSQL", no_database)]:
        print(name, flush=True)
        with staged(lessons=10, learners=5, postgres=name == "PostgreSQL") as stage:
            kill_during_a_class(stage)
            outage(stage, fault)
