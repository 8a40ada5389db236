"""The `parley` command: Django's, with a database that is ready and no traceback for a mistake."""

import io
import os
import sys
import tempfile

USAGE = """\
usage: parley COMMAND [options]

  serve      Run the site, its jobs and its sandbox
  jobs       Run one more job worker
  sandbox    Run the sandbox alone, for a site on several hosts

  import     Import a folder, a zip, a lesson or a question bank
  export     Write a course as a folder
  lint       List the problems in a course's files
  prove      Play a course's solutions and near misses
  render     Print a lesson as HTML
  convert    Turn a question bank, or another tool's course, into Markdown

  adduser    Make or update an account
  report     Print a course's progress as CSV
  demo       Add simulated learners to a course
  rebuild    Work out stored results again

  backup     Write everything to one file
  restore    Read a backup into an empty site

`parley COMMAND --help` describes a command. `parley help --commands` lists Django's too.\
"""
READ_A_SITE = {"backup", "export", "rebuild", "report"}
NAME_A_COURSE = {"adduser", "demo"}
NEED_DATABASE = {
    *READ_A_SITE,
    *NAME_A_COURSE,
    "import",
    "jobs",
    "changepassword",
    "createsuperuser",
}


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["help"], ["-h"], ["--help"]):
        print(USAGE)
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "parley.settings")
    if arguments[0] == "runserver":
        os.environ.setdefault("PARLEY_DEBUG", "1")
    if _needs_no_site(arguments):
        # It must not leave a data folder behind.
        scratch = tempfile.TemporaryDirectory()
        os.environ["PARLEY_DATA"] = scratch.name
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # lessons and reports, whatever the locale
    try:
        run(arguments)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader has gone, as in `parley report mcp | head`. Python must not flush again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def _needs_no_site(arguments: list[str]) -> bool:
    from parley.environment import has_site

    if arguments[0] == "import" and "--dry-run" in arguments and not has_site():
        return True
    return arguments[0] in ("lint", "prove", "render", "convert") or _asks_for_help(arguments)


def _asks_for_help(arguments: list[str]) -> bool:
    return arguments[0] in ("help", "version") or bool({"-h", "--help", "--version"} & {*arguments})


def run(arguments: list[str]) -> None:
    import django
    from django.core.management import CommandError, execute_from_command_line
    from django.db import DatabaseError, connection

    from parley.environment import SettingError, require_site

    try:
        command = "help" if _asks_for_help(arguments) else arguments[0]
        if command in READ_A_SITE:
            require_site()
        django.setup()
        if command in NEED_DATABASE:
            prepare(*arguments)
        execute_from_command_line()
    except (SettingError, CommandError) as error:
        sys.exit(str(error))
    except PermissionError as error:
        sys.exit(f"Cannot use {error.filename}: {error.strerror}. Run this as the site's user.")
    except DatabaseError as error:
        if "--traceback" in arguments:
            raise
        cause = " ".join(str(error).split())
        kind = "SQLite" if connection.vendor == "sqlite" else "PostgreSQL"
        sys.exit(f"Cannot use the {kind} database in {_database_setting()}: {cause}")


def _database_setting() -> str:
    return "DATABASE_URL" if os.environ.get("DATABASE_URL") else "PARLEY_DATA"


def prepare(command: str, *arguments: str) -> None:
    """Migrate, and let `parley demo mcp` find a bundled course before the site's first start."""
    from django.conf import settings
    from django.core.management import CommandError

    from courses.models import Course
    from parley.database import has_table, migrate

    if command in READ_A_SITE and not has_table(Course._meta.db_table):
        raise CommandError(f"There is no Parley site in the database of {_database_setting()}.")
    migrate()
    named = {folder.name for folder in settings.CONTENT_DIR.glob("*/")} & set(arguments)
    if command in NAME_A_COURSE and named and not Course.objects.filter(slug__in=named).exists():
        from parley.serving.startup import prepare_site

        prepare_site()
