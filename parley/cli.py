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
  convert    Print a question bank as Markdown

  adduser    Make or update an account
  report     Print a course's progress as CSV
  demo       Add simulated learners to a course

  backup     Write everything to one file
  restore    Read a backup into an empty site

`parley COMMAND --help` describes a command. `parley help --commands` lists Django's too.\
"""
NAME_A_COURSE = {"export", "adduser", "report", "demo"}
NEED_DATABASE = {*NAME_A_COURSE, "import", "backup", "changepassword", "createsuperuser"}


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["help"], ["-h"], ["--help"]):
        print(USAGE)
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "parley.settings")
    if arguments[0] == "runserver":
        os.environ.setdefault("PARLEY_DEBUG", "1")
    if arguments[0] in ("lint", "prove", "render", "convert"):
        # These only read files, and must not leave a data folder among them.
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


def run(arguments: list[str]) -> None:
    import django
    from django.core.management import CommandError, execute_from_command_line
    from django.db import DatabaseError, connection

    from parley.environment import SettingError

    try:
        django.setup()
        if arguments[0] in NEED_DATABASE and not {"-h", "--help"} & set(arguments):
            prepare(*arguments)
        execute_from_command_line()
    except (SettingError, CommandError) as error:
        sys.exit(str(error))
    except DatabaseError as error:
        if "--traceback" in arguments:
            raise
        where = "DATABASE_URL" if os.environ.get("DATABASE_URL") else "PARLEY_DATA"
        cause = " ".join(str(error).split())
        sys.exit(f"Cannot use the {connection.display_name} database in {where}: {cause}")


def prepare(command: str, *arguments: str) -> None:
    """Migrate, and let `parley demo mcp` find a bundled course before the site's first start."""
    from django.conf import settings

    from courses.models import Course
    from parley.database import migrate

    migrate()
    named = {folder.name for folder in settings.CONTENT_DIR.glob("*/")} & set(arguments)
    if command in NAME_A_COURSE and named and not Course.objects.filter(slug__in=named).exists():
        from parley.startup import prepare_site

        prepare_site()
