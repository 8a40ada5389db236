"""Runs jobs for `parley prove`: one line of JSON in, one out. The argument is a scratch folder."""

import mimetypes
import os
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import runner.client  # noqa: F401 (once confined, a checkout's own files cannot be read)
from runner.jobs import run_job
from sandbox.confinement import confine

# These load files from outside Python's own folders, which cannot be read once confined.
NEED_SYSTEM_LIBRARIES = ("bz2", "decimal", "lzma", "numpy", "pyexpat", "sqlite3", "uuid", "zlib")

scratch = sys.argv[1]
jobs, reports = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w", encoding="utf-8")
os.dup2(2, 1)
os.chdir(scratch)
tempfile.tempdir = scratch
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # a thread that numpy started now would stay free
mimetypes.init()
for name in NEED_SYSTEM_LIBRARIES:
    with suppress(ImportError):
        import_module(name)
if kept := confine(writable=Path(scratch)):
    print(f"This system cannot keep the exercises from {' or '.join(kept)}.", file=sys.stderr)
print(file=reports, flush=True)
for line in jobs:
    print(run_job(line, show=len), file=reports, flush=True)
