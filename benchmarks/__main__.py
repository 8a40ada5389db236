"""Time Parley against F, a bare Django page on the same server. Prints Markdown tables."""

import argparse
import time
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.load import MEASURES
from benchmarks.rows import MAIN, OTHERS, page
from benchmarks.stage import staged


def time_row(stage, row, seconds):
    """Return the medians of the row and of F, taken in turns so that noise hits both alike."""
    steps, bare = row.steps(stage), page("learner", "/bare/", "learner@")(stage)
    end = time.monotonic() + seconds
    times, floor = [], []
    for step in islice(steps, 200):
        times.append(step)
        floor += islice(bare, 3)
        if len(times) >= 5 and time.monotonic() > end:
            break
    warm = max(1, len(times) // 10)
    return (median(times[warm:]), median(floor[3 * warm :])) if times else None


def line(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--row", action="append", help="only rows whose name holds this; or `main`")
    parser.add_argument("--lessons", type=int, default=50)
    parser.add_argument("--learners", type=int, default=1000)
    parser.add_argument("--course", type=Path, help="a real course, in place of a generated one")
    parser.add_argument("--seconds", type=float, default=2, help="for each row")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--postgres", action="store_true", help="start a PostgreSQL and use it")
    where.add_argument("--keep", type=Path, metavar="DIR", help="seed once, and reuse it from here")
    options = parser.parse_args()

    def wanted(name):
        return not options.row or any(word.lower() in name.lower() for word in options.row)

    size = (options.lessons, options.learners, options.course)
    with staged(*size, options.postgres, options.keep) as stage:
        line("Work", "ms", "F, ms", "In F", "At most")
        line("---", *["---:"] * 4)
        for row in [*MAIN, *OTHERS]:
            name = f"main {row.name}" if row in MAIN else row.name
            if wanted(name) and (result := time_row(stage, row, options.seconds)):
                seconds, floor = result
                ratio = seconds / floor
                limit = f"{row.limit:g}{' MISSED' * (ratio > row.limit)}" if row.limit else ""
                line(row.name, f"{seconds * 1e3:.1f}", f"{floor * 1e3:.2f}", f"{ratio:.1f}", limit)
        if measures := [measure for measure in MEASURES if wanted(measure.__name__)]:
            print()
            line("Measure", "Result", "Target")
            line(*["---"] * 3)
        for measure in measures:
            for name, figure, target, holds in measure(stage):
                line(name, figure, target + " MISSED" * (not holds))


if __name__ == "__main__":
    main()
