"""Course files for tests, and what a course holds afterwards."""

import json
from io import BytesIO, StringIO
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.management import CommandError, call_command
from PIL import Image

from authoring.exporting import export_course
from authoring.importing import import_course
from courses.models import Course, Lesson
from formats.folders.config import MARK_FILE
from formats.folders.tree import tree_of
from tests.factories import quiz

INTRO = "# Intro\n\nA protocol is an agreement about which messages two programs send each other.\n"
TOOLS = f"# Tools\n\nA model picks a function by name and fills in its arguments.\n\n{quiz(1)}\n"
ERRORS = "# Errors\n\nEvery failure carries a number, and some carry data that helps to retry.\n"
COURSE = {
    "course.yml": "title: Demo\naccess: public\n",
    "1-basics/1-intro.md": INTRO,
    "1-basics/2-tools.md": TOOLS,
    "2-more/1-errors.md": ERRORS,
}
BANK = json.dumps(
    [
        {
            "question": "Which is blue?",
            "options": ["Grass", "Sky"],
            "correct": 1,
            "explanation": "KEY",
        }
    ]
)


class Terminal(StringIO):
    def isatty(self):
        return True


def png(width=3, height=2):
    buffer = BytesIO()
    Image.new("RGB", (width, height)).save(buffer, "PNG")
    return buffer.getvalue()


def as_bytes(files):
    return {path: x.encode() if isinstance(x, str) else x for path, x in files.items()}


def write(root, files):
    for path, data in as_bytes(files).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data)
    return root


def contents(root):
    found = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in found}


def zipped(files):
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return buffer.getvalue()


def without(files, *paths):
    return {path: data for path, data in files.items() if path not in paths}


def attempt(files, slug="demo", **options):
    return import_course(tree_of(slug, as_bytes(files)), slug, **options)


def load(files, slug="demo", **options):
    report = attempt(files, slug, **options)
    assert report.ok, [*map(str, report.errors), *report.clashes]
    return report


def exported(slug="demo"):
    """An export's files, but for the one that names its state."""
    return without(export_course(Course.objects.get(slug=slug)).files, MARK_FILE)


def lesson(slug, course="demo"):
    return Lesson.objects.get(course__slug=course, slug=slug)


def outline(slug="demo"):
    """Each module's title with the slugs of its live lessons."""
    modules = Course.objects.get(slug=slug).modules.filter(archived=False)
    return [(m.title, [x.slug for x in m.lessons.live().in_order()]) for m in modules]


def parley(*arguments):
    """Whether a command succeeded, and all that it printed."""
    output = StringIO()
    try:
        call_command(*map(str, arguments), stdout=output, stderr=output)
    except CommandError as error:
        return False, f"{output.getvalue()}{error}"
    return True, output.getvalue()
