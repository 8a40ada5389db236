"""Figures that are not one request's time. Each function yields lines for the table."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.exercises import exercise
from benchmarks.lms import lms_launch
from benchmarks.rows import LESSON, TEACH
from tests.harness.chromium import chromium_on_path
from tests.harness.site import ROOT, Site


def first_visit(stage):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium_on_path()).new_page()
        requests = []
        page.on("requestfinished", lambda request: requests.append(request))
        page.goto(stage.site.url + stage.path(LESSON), wait_until="networkidle")
        sizes = [request.sizes() for request in requests]
    size = sum(each["responseBodySize"] + each["responseHeadersSize"] for each in sizes) / 1000
    holds = len(sizes) <= 8 and size <= 60
    yield "First visit to a lesson", f"{len(sizes)} requests, {size:.0f} KB", "8, 60 KB", holds


def throughput(stage):
    def pages_a_second(path):
        def read(number):
            learner, pages = stage.person(number), 0
            while time.monotonic() < end:
                learner.get(path)
                pages += 1
            return pages

        end = time.monotonic() + 1.5
        with ThreadPoolExecutor(16) as pool:
            return sum(pool.map(read, range(16))) / (time.monotonic() - end + 1.5)

    rounds = [(pages_a_second("/bare/"), pages_a_second(stage.path(LESSON))) for _ in range(3)]
    bare, lesson = map(median, zip(*rounds, strict=True))
    figure = f"{lesson:.0f} a second, {lesson / bare:.0%} of the bare page's {bare:.0f}"
    yield "Lesson pages for 16 learners at once", figure, "33% or more", lesson >= bare / 3


def megabytes(site, pids=None):
    """Forked workers share most of their memory, which this counts once. Linux only."""
    pids = pids or site.processes()
    words = [Path(f"/proc/{pid}/smaps_rollup").read_text().split() for pid in pids]
    return sum(int(each[each.index("Pss:") + 1]) for each in words) * 1024 / 1e6


def csv_memory(stage):
    """The rows before this have fetched the file, so memory that it keeps shows in `memory`."""
    if not Path("/proc/self/smaps_rollup").exists():
        return
    site, teacher = stage.site, stage.person("teacher")
    workers = site.children("worker")
    before = peak = megabytes(site, workers)
    with ThreadPoolExecutor(1) as pool:
        download = pool.submit(teacher.get, stage.path(TEACH + "progress.csv"))
        while not download.done():
            peak = max(peak, megabytes(site, workers))
            time.sleep(0.02)
    size = len(download.result().text) / 1e6
    figure = f"{peak - before:.0f} MB more, for a file of {size:.1f} MB"
    yield "Memory while the progress CSV streams", figure, "flat", peak - before < 20


def memory(stage):
    site = stage.site
    pids = site.processes()
    sizes = subprocess.check_output(["ps", "-o", "rss=", "-p", ",".join(map(str, pids))]).split()
    total = sum(map(int, sizes)) * 1024 / 1e6
    figure = f"{total:.0f} MB resident"
    if Path("/proc/self/smaps_rollup").exists():
        total = megabytes(site)
        figure = f"{total:.0f} MB ({figure}, counting shared pages again)"
    yield "Memory of site, jobs and sandbox", figure, "450 MB", total < 450


def _seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def start_up(stage):
    def restart():
        stage.site.stop()
        return _seconds(stage.site.start)

    seconds = median(restart() for _ in range(3))
    yield "`parley serve` until it answers", f"{seconds:.1f} s", "3 s", seconds <= 3
    seconds = median(_seconds(stage.site.run, "--help") for _ in range(3))
    yield "`parley --help`", f"{seconds:.2f} s", "1 s", seconds <= 1


def commands(stage):
    site, out = stage.site, stage.scratch
    (out / "bank.gift").write_text("".join(f"Q{n}? {{=a ~b ~c}}\n\n" for n in range(500)))
    empty = Site(out / "restored")
    for name, run, *arguments in [
        ("`parley lint`", site.run, "lint", stage.files),
        ("`parley prove`, the bundled course", site.run, "prove", ROOT / "content/mcp"),
        ("`parley render`", site.run, "render", stage.files, "--out", out / "html"),
        ("`parley import`, new", site.run, "import", stage.files, "--course", "copy"),
        ("`parley import`, unchanged", site.run, "import", stage.files, "--course", "copy"),
        ("`parley export`", site.run, "export", "bench", out / "exported"),
        ("`parley convert`, 500 questions", site.run, "convert", out / "bank.gift"),
        (
            "`parley convert`, a course",
            site.run,
            "convert",
            stage.files,
            "--out",
            out / "converted",
        ),
        ("`parley report`", site.run, "report", "bench"),
        ("`parley rebuild`", site.run, "rebuild", "bench"),
        ("`parley demo`, 60 learners", site.run, "demo", "copy"),
        ("`parley backup`", site.run, "backup", out / "backup.zip"),
        ("`parley restore`, into SQLite", empty.run, "restore", out / "backup.zip"),
    ]:
        yield name, f"{_seconds(run, *arguments):.1f} s", "", True


MAIN_MEASURES = [first_visit, csv_memory, memory]
OTHER_MEASURES = [exercise, throughput, start_up, lms_launch, commands]
