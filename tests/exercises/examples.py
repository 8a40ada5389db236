"""The exercises that docs/exercises.md shows, published in a course."""

from courses.assets import store_asset
from tests.factories import make_lesson
from tests.harness.site import ROOT

FOLDER = ROOT / "docs/examples/exercises"
DOUBLE = "def double(n):\n    return 2 * n\n"
SERVER = (FOLDER / "code/solution.py").read_text(encoding="utf-8")


def fence_of(name):
    [path] = FOLDER.glob(f"*-{name}.md")
    return path.read_text(encoding="utf-8").split("\n\n", 1)[1]


def example_lesson(course, name, front=""):
    for file in FOLDER.glob("code/*.py"):
        store_asset(course, f"code/{file.name}", file.read_bytes())
    return make_lesson(course, name.title(), fence_of(name), front)
