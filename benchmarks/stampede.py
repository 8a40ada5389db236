"""The exam run: a year group starts, answers and times out together, while staff do long work.

Linux only. Exits non-zero on any error, on an answer that is lost or wrongly marked, and when
the site takes too much memory. Times depend on the machine, so they are only reported.
"""

import argparse
import json
import re
import resource
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from html import unescape
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from benchmarks.client import CSRF_SECRET, Person
from benchmarks.generate import write_course
from tests.harness.postgres import Postgres
from tests.harness.site import Site
from tests.harness.visitor import Visitor

QUESTIONS, MEGABYTES = 20, 450
# Seconds. The last two are those of static/exam.js.
STARTING, ALLOWED, SAVE_EVERY, ASK_EVERY, ASK_AT_THE_END = 10, 60, 10, 15, 2
EXAM = "/courses/bench/exam/"

PEOPLE = """
import json
from django.db import transaction
from django.test import Client

def session_of(name, *roles):
    user = User.objects.create_user(f"{name}@bench.example", name=name)
    for role in roles:
        course.roles.create(user=user, **role)
    client = Client()
    client.force_login(user)
    return client.session.session_key

with transaction.atomic():
    course = Course.objects.get(slug="bench")
    member = {"kind": "learner", "course_class": course.classes.create(name="Year")}
    teacher = session_of("teacher", {"kind": "author"}, {"kind": "instructor"})
    print(json.dumps([teacher, *(session_of(str(n), member) for n in range(%d))]))
"""
STORED = """
import json
real = {"learner__simulated": False}
best = {r.learner_id: r.best for r in Result.objects.filter(**real)}
attempts, rows = Attempt.objects.filter(**real).select_related("learner"), []
for attempt in attempts.prefetch_related("answers__version"):
    given = {f"q{a.position}": a.values[0] for a in attempt.answers.all() if a.response}
    is_stored = attempt.timed_out and best[attempt.learner_id] == attempt.score
    rows.append([int(attempt.learner.name), given, int(attempt.earned), is_stored])
first = Answer.objects.filter(attempt__lesson__slug="exam", position=0)
print(json.dumps([sorted(rows), first.filter(correction=None).count(), Lesson.objects.count()]))
"""


def exam_text(first_key):
    """The key of every other question is "a"."""
    text = f"---\nquiz: {{minutes: {ALLOWED // 60}, attempts: 1}}\n---\n# Exam\n"
    for number in range(QUESTIONS):
        key = "a" if number else first_key
        choices = "".join(f"- [{'x' if x == key else ' '}] Choice{x}\n" for x in "abcd")
        text += f"\n<quiz>\nWhich fits in place {number}?\n{choices}</quiz>\n"
    return text


@dataclass
class Sitting:
    """What one learner was told had been saved, and how long each request took."""

    given: dict = field(default_factory=dict)
    right: int = 0
    start: float = 0
    saves: list = field(default_factory=list)  # the first meets the last learners starting
    result: float = 0


def sleep_until(moment):
    time.sleep(max(0, moment - time.monotonic()))


def ticket_in(html):
    return unescape(re.search(r'name="ticket" value="([^"]+)"', html)[1])


def sit(learner, number, at):
    sleep_until(at)
    sitting, cover = Sitting(), learner.get(EXAM)
    began = time.monotonic()
    learner.post(EXAM + "quiz/", {"ticket": ticket_in(cover.text), "start": "", "timed": ""})
    paper = learner.get(EXAM).text
    sitting.start = time.monotonic() - at
    ticket = ticket_in(paper)
    boxes = re.findall(r'(?s)name="(q\d+)" value="(\d+)".*?Choice([a-d])', paper)
    values = {(name, letter): value for name, value, letter in boxes}

    def is_open():
        state = learner.get(f"{EXAM}quiz/state/?{urlencode({'ticket': ticket})}")
        return json.loads(state.text)["open"]

    saves = [(seconds, "save") for seconds in range(SAVE_EVERY // 2, ALLOWED, SAVE_EVERY)]
    asks = [(seconds, "ask") for seconds in range(ASK_EVERY, ALLOWED, ASK_EVERY)]
    for seconds, step in sorted(saves + asks):
        sleep_until(began + seconds)
        if time.monotonic() > began + ALLOWED - 2:
            break  # The site is so slow that this would be rightly refused.
        if step == "ask":
            assert is_open() or time.monotonic() > began + ALLOWED, "The exam closed early."
            continue
        place = len(sitting.given)
        name, letter = f"q{place}", "ab"[(number >> place) % 2]
        reply = learner.post(EXAM + "quiz/save/", {"ticket": ticket, name: values[name, letter]})
        sitting.given[name] = values[name, letter]
        sitting.right += letter == ("a" if place else "b")  # by the corrected key
        sitting.saves.append(reply.seconds)

    sleep_until(began + ALLOWED)
    while is_open():
        assert time.monotonic() < began + 4 * ALLOWED
        time.sleep(ASK_AT_THE_END)
    sitting.result = learner.get(EXAM + "?ended").saying("Your attempts").seconds
    return sitting


def as_teacher(site, session, at, what, work, says):
    """Do `work`, and watch its progress page to the end as a browser would."""
    sleep_until(at)
    began = time.monotonic()
    cookies = {"sessionid": session, "csrftoken": CSRF_SECRET}
    with Visitor(site.url, cookies=cookies) as teacher:
        teacher.timeout = 300
        page = work(teacher)
        while page.url.path.startswith("/jobs/") and page.status_code == 200:
            assert time.monotonic() < began + 600, f"{what} did not end"
            time.sleep(1)
            page = teacher.get(page.url)
    assert says in page.text, f"{what}: {page.status_code} {page.text}"
    return what, began, time.monotonic()


def importing(name, data):
    form = {"import": "", "csrfmiddlewaretoken": CSRF_SECRET}
    return lambda teacher: teacher.post(
        "/author/bench/import/", data=form, files={"file": (name, data)}
    )


def regrading(teacher):
    return teacher.press("/teach/bench/questions/exam/regrade/", "Apply the regrade")


def megabytes(root):
    """Of a process and all below it, a job's own included. Shared pages count once."""
    listing = subprocess.check_output(["ps", "-Ao", "pid=,ppid="], text=True)
    parents, family, total = dict(map(str.split, listing.splitlines())), [str(root)], 0
    for pid in family:
        family += [child for child, parent in parents.items() if parent == pid]
        with suppress(OSError, ValueError):  # it has just ended
            words = Path(f"/proc/{pid}/smaps_rollup").read_text().split()
            total += int(words[words.index("Pss:") + 1])
    return total * 1024 / 1e6


def prepare(site, folder, learners, lessons):
    """Return the sessions, and a zip that has many more lessons and the corrected exam."""
    whole, few = folder / "whole" / "bench", folder / "few" / "bench"
    write_course(whole, lessons)
    few.mkdir(parents=True)
    shutil.copy(whole / "course.yml", few)
    (few / "exam.md").write_text(exam_text("a"))
    (whole / "exam.md").write_text(exam_text("b"))
    site.run("import", few, "--access", "public")
    site.run("demo", "bench", "--learners", learners)  # last year's attempts
    sessions = json.loads(site.run("shell", "-v0", "-c", PEOPLE % learners).stdout)
    return sessions, Path(shutil.make_archive(folder / "bench", "zip", whole)).read_bytes()


def run(site, sessions, course_zip):
    teacher, *crowd = sessions
    zero = time.monotonic() + 2
    with ThreadPoolExecutor(len(crowd) + 2) as pool:
        sittings = [
            pool.submit(sit, Person(site.port, session), n, zero + STARTING * n / len(crowd))
            for n, session in enumerate(crowd)
        ]

        def correct_and_regrade():
            correcting = importing("exam.md", exam_text("b"))
            yield as_teacher(site, teacher, zero + 25, "Corrected key", correcting, "Imported.")
            # It runs while the last answers are saved and the first attempts close.
            yield as_teacher(site, teacher, zero + ALLOWED - 2, "Regrade", regrading, "Regraded.")

        big = zero + 28, "Import", importing("bench.zip", course_zip), "Imported."
        staff = [
            pool.submit(list, correct_and_regrade()),
            pool.submit(lambda: [as_teacher(site, teacher, *big)]),
        ]
        peak = 0
        while not all(each.done() for each in [*sittings, *staff]):
            peak = max(peak, megabytes(site.process.pid))
            time.sleep(1)
    for what, began, ended in (step for x in staff if not x.exception() for step in x.result()):
        print(f"{what}: from second {began - zero:.0f} to {ended - zero:.0f}")
    return sittings, staff, peak


def judge(site, futures, staff, peak, lessons):
    errors = [each.exception() for each in [*staff, *futures] if each.exception()]
    print(f"Errors: {len(errors)}", *map(repr, errors[:3]))
    sittings = [each.result() for each in futures if not each.exception()]
    print(f"Slowest start, of three requests: {max(each.start for each in sittings):.2f} s")
    for name, part in ("First saves", slice(1)), ("Later saves", slice(1, None)):
        times = sorted(seconds for each in sittings for seconds in each.saves[part])
        assert times, "The site was too slow for anyone to save."
        print(
            f"{name}: {len(times):,}, median {median(times):.3f} s, "
            f"99% within {times[len(times) * 99 // 100]:.3f} s, slowest {times[-1]:.3f} s"
        )
    print(f"Slowest result page: {max(each.result for each in sittings):.2f} s")
    print(f"Memory of site, jobs and sandbox: at most {peak:.0f} MB")
    assert not errors, site.output

    rows, uncorrected, imported = json.loads(site.run("shell", "-v0", "-c", STORED).stdout)
    expected = [[n, each.given, each.right, True] for n, each in enumerate(sittings)]
    wrong = [row for row, meant in zip(rows, expected, strict=True) if row != meant]
    print(f"Attempts with a lost answer or a wrong mark: {len(wrong)}", *wrong[:3])
    assert (wrong, uncorrected, imported) == ([], 0, lessons + 1)
    assert not re.search("ERROR|Traceback", site.output), site.output
    assert peak < MEGABYTES


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learners", type=int, default=1000)
    parser.add_argument("--lessons", type=int, default=500, help="in the import")
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 2 * options.learners)), hard))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="parley-exam-")))
        env = {"PARLEY_CONTENT": str(folder / "content")}
        (folder / "content").mkdir()
        if options.postgres:
            env["DATABASE_URL"] = stack.enter_context(Postgres(durable=True)).url
        site = Site(folder / "data", **env)
        sessions, course_zip = prepare(site, folder, options.learners, options.lessons)
        stack.enter_context(site)
        print(f"{options.learners:,} learners sit an exam of one minute.", flush=True)
        judge(site, *run(site, sessions, course_zip), options.lessons)


if __name__ == "__main__":
    main()
