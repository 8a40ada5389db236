"""A real site, seeded with a course and its learners."""

import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.client import Person
from benchmarks.generate import write_course
from tests.harness.postgres import Postgres
from tests.harness.site import ROOT, Site


@dataclass
class Stage:
    site: Site
    facts: dict
    files: Path
    postgres: Postgres | None

    def person(self, who):
        """Return the "learner", the "teacher", a "visitor", or a member of the crowd by number."""
        session = self.facts["crowd"][who] if isinstance(who, int) else self.facts.get(who, "")
        return Person(self.site.port, session)

    def path(self, pattern):
        return pattern.format(**self.facts)


def _seed(site, files, learners):
    print(f"Seeding {learners:,} learners ...", file=sys.stderr, flush=True)
    site.run("import", files, "--course", "bench", "--access", "public")
    site.run("demo", "bench", "--learners", learners)
    command = [sys.executable, "-m", "benchmarks.seed", "bench"]
    return subprocess.check_output(command, env=site.env, cwd=ROOT, text=True)


@contextmanager
def staged(lessons, learners, course=None, postgres=False, keep=None):
    """Yield a running stage. With `keep`, a SQLite site is seeded once and copied from there."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="parley-bench-")))
        env = {"DJANGO_SETTINGS_MODULE": "benchmarks.settings"}
        database = stack.enter_context(Postgres(durable=True)) if postgres else None
        if database:
            env["DATABASE_URL"] = database.url
        files = course.resolve() if course else folder / "bench"
        if not course:
            write_course(files, lessons)
        site = Site(folder / "data", **env)
        facts = site.data / "facts.json"
        if keep and keep.exists():
            shutil.copytree(keep, site.data, dirs_exist_ok=True)
        else:
            facts.write_text(_seed(site, files, learners))
            if database:
                site.run(
                    "shell",
                    "-c",
                    "from django.db import connection as c; c.cursor().execute('ANALYZE')",
                )
            if keep:
                site.start().stop()
                shutil.copytree(site.data, keep, ignore=shutil.ignore_patterns("*.sock"))
        yield Stage(stack.enter_context(site), json.loads(facts.read_text()), files, database)
