"""A real site, seeded with a course and its learners."""

import json
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from benchmarks.client import Person
from benchmarks.generate import write_course
from tests.harness.postgres import Postgres
from tests.harness.site import ROOT, Site

SIMULATED = 1000  # any further learners are copies of these
# A kept site with more learners takes too long to copy, and a run barely changes it.
WORTH_COPYING = 10_000


@dataclass
class Stage:
    site: Site
    facts: dict
    files: Path
    postgres: Postgres | None
    scratch: Path

    def person(self, who):
        """Return the "learner", the "teacher", a "visitor", or a member of the crowd by number."""
        session = self.facts["crowd"][who] if isinstance(who, int) else self.facts.get(who, "")
        return Person(self.site.port, session)

    def path(self, pattern):
        return pattern.format(**self.facts)


@contextmanager
def _site_in(folder, postgres):
    """Yield the site, not yet started, and the PostgreSQL whose files are in `folder`."""
    env = {"DJANGO_SETTINGS_MODULE": "benchmarks.settings"}
    server = Postgres(durable=True, keep=folder / "postgres") if postgres else nullcontext()
    with server as database:
        if database:
            env["DATABASE_URL"] = database.url
        yield Site(folder / "data", **env), database


def _seed(site, files, learners):
    def run(module, *arguments):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        return subprocess.check_output(command, env=site.env, cwd=ROOT, text=True)

    print(f"Seeding {learners:,} learners ...", file=sys.stderr, flush=True)
    site.run("import", files, "--course", "bench", "--access", "public")
    site.run("demo", "bench", "--learners", min(learners, SIMULATED))
    if learners > SIMULATED:
        run("benchmarks.crowd", "bench", learners)
    return run("benchmarks.seed", "bench")


def build(folder, lessons, learners, course=None, postgres=False):
    """Seed a site in `folder`, or bring the one that is there up to date."""
    files, facts = folder / "bench", folder / "facts.json"
    if not facts.exists():
        if folder.exists():
            sys.exit(f"{folder} is still being built, or was cut off. If so, delete it.")
        folder.mkdir(parents=True)
        if course:
            files.symlink_to(course.resolve())
        else:
            write_course(files, lessons)
    with _site_in(folder, postgres) as (site, _):
        if not facts.exists():
            facts.write_text(_seed(site, files, learners))
        site.run("migrate")  # `serve` would first copy the database
        site.start().stop()


@contextmanager
def staged(lessons, learners, course=None, postgres=False, keep=None):
    """Yield a running stage. With `keep`, its site is built there once."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="parley-bench-")))
        scratch.chmod(0o711)  # PostgreSQL may run as another user
        folder = keep or scratch / "site"
        build(folder, lessons, learners, course, postgres)
        if keep and learners <= WORTH_COPYING:
            folder = scratch / "site"
            subprocess.run(["cp", "-Rp", keep, folder], check=True)
        site, database = stack.enter_context(_site_in(folder, postgres))
        facts = json.loads((folder / "facts.json").read_text())
        files = (folder / "bench").resolve()
        yield Stage(stack.enter_context(site), facts, files, database, scratch)
