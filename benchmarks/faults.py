"""The fault run: learners work while processes die, clients stall, and the disk or database fails.

Linux only. Exits non-zero if an acknowledged write is lost or doubled, or an error is dishonest.
"""

import gc
import json
import os
import resource
import signal
import socket
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPException, HTTPResponse
from pathlib import Path

from benchmarks.client import Refused
from benchmarks.load import megabytes
from benchmarks.rows import COURSE, filled_in
from benchmarks.stage import staged
from tests.harness.site import wait_until

LEARNERS, LESSONS = 200, 6
STORED = """
import json
from django.db.models import Count
mine = {"learner__email__startswith": "crowd"}
attempts = Attempt.objects.filter(**mine).annotate(answered=Count("answers"))
quizzes = attempts.values_list("learner__name", "lesson__slug", "earned", "answered")
ticks = Completion.objects.filter(**mine).values_list("learner__name", "lesson__slug")
rows = [*(["quiz", *row] for row in quizzes), *(["tick", *row] for row in ticks)]
print(json.dumps(rows, default=int))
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
        for step, victim in enumerate(
            ["worker", "worker", "jobs", "sandbox", "everything"], start=1
        ):
            wait_until(lambda due=writes * step / 7: len(acknowledged) >= due, 300)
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


def sign_in_status(stage):
    form = {"login": "nobody@example.com", "password": "not this one"}
    try:
        return stage.person("visitor").post("/accounts/login/", form, htmx=False).status
    except Refused as refusal:
        return refusal.reply.status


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
        assert sign_in_status(stage) == 503
    began = time.monotonic()
    wait_until(lambda: mark().status == 200)
    learner.get(path).saying("Mark as not complete")
    waited = time.monotonic() - began
    print(f"  {fault.__name__}: 503 in {reply.seconds:.1f} s, well again {waited:.1f} s after")


def burst(stage, learners=LEARNERS):
    """Return the longest wait when all open a lesson at once. Any error raises."""
    path = stage.path(COURSE + "{lesson}/")
    with ThreadPoolExecutor(learners) as pool:
        return max(pool.map(lambda n: stage.person(n).get(path).seconds, range(learners)))


def restarted_database(stage):
    """With every pooled connection open, and a job running, PostgreSQL stops and starts."""
    runs, go = stage.site.data / "runs", stage.site.data / "go"
    enqueue = f"from tests.parley.tasks import note; note.enqueue('{runs}', until='{go}')"
    stage.site.run("shell", "-c", enqueue)
    wait_until(runs.exists)
    burst(stage)
    stage.postgres.stop()
    stage.postgres.start()
    waits = [burst(stage, 1) for _ in range(20)]
    print(f"  restarted database: no error, longest wait {max(waits):.2f} s")
    assert max(waits) < 1
    go.touch()
    done = "print(DBTaskResult.objects.successful().exists())"
    wait_until(lambda: "True" in stage.site.run("shell", "-c", done).stdout)
    print(f"  its job finished, in {len(runs.read_text().split())} runs")


def open_files(stage):
    workers = stage.site.children("worker")
    return sum(1 for pid in workers for _ in Path(f"/proc/{pid}/fd").iterdir())


def bursts(stage):
    for _ in range(6):
        burst(stage)
    gc.collect()  # closes the learners' connections
    time.sleep(1)
    print(f"  {open_files(stage)} files open after six bursts")
    assert open_files(stage) < 150  # two for each thread that has opened SQLite


@contextmanager
def stalled(stage, count, request):
    with ExitStack() as stack:
        address = ("127.0.0.1", stage.site.port)
        clients = [stack.enter_context(socket.create_connection(address, 60)) for _ in range(count)]
        for client in clients:
            client.sendall(request.encode())
        yield clients


def stalled_clients(stage):
    before = open_files(stage)
    post = "POST /accounts/login/ HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\na="
    with stalled(stage, 1000, post) as bodies, stalled(stage, 200, "GET / HT") as heads:
        waited = max(burst(stage, 1) for _ in range(20))
        print(f"  1,200 stalled clients: longest wait for a lesson {waited:.2f} s")
        assert waited < 2
        assert {client.recv(12) for client in bodies} == {b"HTTP/1.1 408"}
        assert {client.recv(12) for client in heads} <= {b"", b"HTTP/1.1 408"}
        wait_until(lambda: open_files(stage) <= before + 20, 10)
        print("  all were dropped")


def slow_downloads(stage):
    folder, data = stage.site.data.with_name("film"), os.urandom(20_000_000)
    folder.mkdir()
    (folder / "one.md").write_text("# One\n\n[The film](film.mp4)\n")
    (folder / "film.mp4").write_bytes(data)
    stage.site.run("import", folder, "--access", "public")
    get = "GET /courses/film/-/files/film.mp4 HTTP/1.1\r\nHost: a\r\nAccept-Encoding: gzip\r\n\r\n"
    before = megabytes(stage.site)
    with stalled(stage, 200, get) as clients:
        replies = [HTTPResponse(client) for client in clients]
        for reply in replies:
            reply.begin()
        for _ in range(10):
            starts = [reply.read(20_000) for reply in replies]
            time.sleep(0.2)
        waited, grown = burst(stage, 1), megabytes(stage.site) - before
        print(f"  200 slow downloads of 20 MB: {grown:.0f} MB more, a lesson in {waited:.2f} s")
        assert grown < 200  # a megabyte for each, with the threads that such a rush starts
        assert waited < 2
        began = time.monotonic()
        assert starts[0] + replies[0].read() == data[180_000:]
        print(f"  one of them, read at full speed, took {time.monotonic() - began:.2f} s")


if __name__ == "__main__":
    print("SQLite", flush=True)
    with staged(lessons=10, learners=5) as stage:
        kill_during_a_class(stage)
        outage(stage, no_room_on_disk)
        bursts(stage)
        stalled_clients(stage)
        slow_downloads(stage)
        print(f"  site, jobs and sandbox now take {megabytes(stage.site):.0f} MB")
        assert megabytes(stage.site) < 450
    print("PostgreSQL", flush=True)
    with staged(lessons=10, learners=5, postgres=True) as stage:
        kill_during_a_class(stage)
        outage(stage, no_database)
        restarted_database(stage)
        slow_downloads(stage)
