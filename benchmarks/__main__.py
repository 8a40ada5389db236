"""Time Parley against F, a bare Django page on the same server. Prints Markdown tables."""

import argparse
import time
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.load import MAIN_MEASURES, OTHER_MEASURES
from benchmarks.rows import MAIN, OTHERS, page
from benchmarks.stage import build, staged

USUAL, LARGE = 1000, 100_000  # learners
MOST_STEPS = 200
PATIENCE = 8  # seconds after which one timed step will do


class Timing(NamedTuple):
    seconds: float
    floor: float

    @property
    def ratio(self):
        return self.seconds / self.floor


def time_steps(stage, steps, seconds):
    """Return the medians of the work and of F, taken in turns so that noise hits both alike."""
    bare = page("learner", "/bare/", "learner@")(stage)
    began = time.monotonic()
    times, floor = [], []
    for step in islice(steps(stage), MOST_STEPS):
        times.append(step)
        # After a long step the processor's caches are cold, which would make F look slow.
        floor += islice(bare, 3 if step < 0.02 else 15)
        spent = time.monotonic() - began
        if (len(times) >= 5 and spent > seconds) or (len(times) >= 2 and spent > PATIENCE):
            break
    if len(times) < 2:
        return None
    warm = max(1, len(times) // 10)
    return Timing(median(times[warm:]), median(floor[3 * warm :]))


def line(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_rows(stage, rows, options):
    line("Work", "ms", "F, ms", "In F", "Aim")
    line("---", *["---:"] * 4)
    for row in rows:
        aim = row.aim if options.learners <= USUAL else row.aim_when_large
        seconds = options.seconds / (4 if len(row.variants) > 1 else 1)
        timings = {name: time_steps(stage, steps, seconds) for name, steps in row.variants.items()}
        timings = {name: timing for name, timing in timings.items() if timing}
        slowest = sorted(timings, key=lambda name: timings[name].ratio, reverse=True)
        for name in slowest[:1] if options.main else slowest:
            timing = timings[name]
            missed = " MISSED" if aim and timing.ratio > aim else ""
            line(
                f"{row.name}: {name}" if name else row.name,
                f"{timing.seconds * 1e3:.1f}",
                f"{timing.floor * 1e3:.2f}",
                f"{timing.ratio:.1f}",
                f"{aim:g}{missed}" if aim else "",
            )


def print_measures(stage, measures):
    line("Measure", "Result", "Aim")
    line(*["---"] * 3)
    for measure in measures:
        for name, figure, aim, holds in measure(stage):
            line(name, figure, aim if holds else f"{aim} MISSED")


def read_options():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--main", action="store_true", help="only the work that has an aim")
    parser.add_argument("--row", action="append", help="only rows whose name holds this")
    parser.add_argument("--postgres", action="store_true", help="start a PostgreSQL and use it")
    parser.add_argument("--learners", type=int, default=USUAL)
    parser.add_argument("--lessons", type=int, default=50)
    parser.add_argument("--course", type=Path, help="a real course, in place of a generated one")
    parser.add_argument("--seconds", type=float, default=2, help="for each row")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build each site once, in here")
    parser.add_argument("--build", action="store_true", help="with --keep: build, and time nothing")
    parser.add_argument(
        "--all", action="store_true", help=f"both databases, with {USUAL} and {LARGE} learners"
    )
    options = parser.parse_args()
    if options.build and not options.keep:
        parser.error("--build needs --keep")
    return options


def run(options):
    def wanted(name):
        return not options.row or any(word.lower() in name.lower() for word in options.row)

    database = "PostgreSQL" if options.postgres else "SQLite"
    course = options.course.resolve().name if options.course else f"{options.lessons} lessons"
    name = f"{database}-{course}-{options.learners}".replace(" ", "-").lower()
    keep = options.keep.resolve() / name if options.keep else None
    site = options.lessons, options.learners, options.course, options.postgres
    if options.build:
        build(keep, *site)
        return
    rows = MAIN if options.main else [*MAIN, *OTHERS]
    measures = MAIN_MEASURES if options.main else [*MAIN_MEASURES, *OTHER_MEASURES]
    print(f"\n{database}, {course}, {options.learners:,} learners", flush=True)
    with staged(*site, keep) as stage:
        if rows := [row for row in rows if wanted(row.name)]:
            print()
            print_rows(stage, rows, options)
        if measures := [measure for measure in measures if wanted(measure.__name__)]:
            print()
            print_measures(stage, measures)


def main():
    options = read_options()
    if not options.all:
        run(options)
        return
    for learners in USUAL, LARGE:
        for postgres in False, True:
            run(argparse.Namespace(**vars(options) | {"learners": learners, "postgres": postgres}))
            options.main = True  # the first run has shown the rest


if __name__ == "__main__":
    main()
