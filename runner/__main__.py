"""Runs jobs for `parley prove`: one line of JSON in, one out. The argument is a scratch folder."""

import os
import sys
import tempfile
from pathlib import Path

import runner.sending  # noqa: F401 (once confined, a checkout's own files cannot be read)
from runner.jobs import run_job
from sandbox.confinement import confine

scratch = sys.argv[1]
jobs, reports = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w", encoding="utf-8")
os.dup2(2, 1)
os.chdir(scratch)
tempfile.tempdir = scratch
if kept := confine(writable=Path(scratch)):
    print(f"This system cannot keep the exercises from {' or '.join(kept)}.", file=sys.stderr)
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # more would not fit in the memory limit
print(file=reports, flush=True)
for line in jobs:
    print(run_job(line, show=len), file=reports, flush=True)
