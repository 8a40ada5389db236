"""Exercises on the browser's own Python, which is too slow to start for each change."""

import pytest
from django.conf import settings
from django.core.management import call_command

from courses.models import Lesson
from markup.document import Exercise
from playground.exercises.blocks import read_block
from playground.exercises.embed import files_beside
from tests.exercises.cases import CASES
from tests.exercises.examples import FOLDER
from tests.exercises.pages import fence, press
from tests.factories import make_lesson

pytestmark = pytest.mark.usefixtures("_runtime", "live_server")

BROWSER_CASES = CASES | {
    "numpy": {
        "solution": "import numpy as np\nrng = np.random.default_rng()",
        "tests": """
def test_solve():
    a, x = rng.random((3, 3)) + 3 * np.eye(3), rng.random(3)
    np.testing.assert_allclose(np.linalg.solve(a, a @ x), x)
    assert np.fft.fft([1, 1])[0] == 2
""",
    },
    "pytest": {
        "solution": "def test_mine():\n    assert True",
        "tests": "import pytest\ndef test_run():\n    assert pytest.main(['--capture=sys', '-p', 'no:faulthandler', 'main.py']) == 0",  # noqa: E501
    },
}


def solve_all(page, lesson, solutions):
    page.goto(lesson.get_absolute_url())
    for exercise, code in zip(page.locator("parley-exercise").all(), solutions, strict=True):
        assert "You solved the lab" in press(exercise, "Check", code)


def test_all_that_the_runner_offers_works_in_the_browser(page, course):
    fences = [fence(id=name, **keys) for name, keys in BROWSER_CASES.items()]
    solutions = [keys["solution"] for keys in BROWSER_CASES.values()]

    solve_all(page, make_lesson(course, "All", "\n".join(fences)), solutions)


def test_each_bundled_and_documented_solution_passes_in_the_browser(page, administrator, sign_in):
    for folder in FOLDER, *(file.parent for file in settings.CONTENT_DIR.glob("*/course.yml")):
        call_command("import", folder)
    sign_in(page, administrator)
    solved = 0

    for lesson in Lesson.objects.live():
        exercises = [each for each in lesson.published.activities if isinstance(each, Exercise)]
        read_file = files_beside(lesson, [each.source for each in exercises])
        solutions = [read_block(each.source, read_file).solution for each in exercises]
        if solutions:
            solve_all(page, lesson, solutions)
            solved += len(solutions)

    assert solved >= 3
