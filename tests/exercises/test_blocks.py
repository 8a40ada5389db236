import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from authoring.publishing import read_source
from authoring.standalone import body_html
from courses.assets import store_asset
from courses.links import CourseFiles
from courses.models import Lesson
from markup.document import Exercise
from playground.activities import check_activities
from playground.exercises.blocks import Block, read_block
from playground.exercises.embed import files_beside
from playground.exercises.jobs import imports_of
from playground.jsontext import dumps
from tests.exercises.examples import FOLDER, fence_of
from tests.harness.site import ROOT

LEAST = {"id": "a", "solution": "x = 1", "tests": "def test_x(): assert x"}
SERVED = LEAST | {"servers": ["main.py"]}
STEP = {"say": "Do it.", "when": {"status": 200}}


def problems_in(keys):
    source = "".join(f"{key}: {dumps(value)}\n" for key, value in keys.items())
    return check_activities([Exercise(source, 10)])


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (LEAST | {"id": None}, "needs `id`"),
        (LEAST | {"solution": ""}, "needs `solution`"),
        (LEAST | {"tests": None}, "needs `tests` or a `goal`"),
        (LEAST | {"tests": "assert x"}, "no function whose name starts with `test_`"),
        (LEAST | {"hint": "Try."}, "Did you mean `hints`?"),
        (LEAST | {"hints": [{"Look": "here"}]}, "Put the value in quotes"),
        (LEAST | {"starter": {"path": "a.py"}}, "{file: a.py}"),
        (LEAST | {"file": "random.py"}, "would hide the module `random`"),
        (LEAST | {"file": "my-server.py"}, "a module's name"),
        (LEAST | {"files": {"../up.py": ""}}, "cannot be the name of a file"),
        (LEAST | {"files": {"main.py": ""}}, "the learner's own file"),
        (LEAST | {"servers": ["mian.py"]}, "Did you mean `main.py`?"),
        (LEAST | {"goal": STEP}, "Add `servers`"),
        (LEAST | {"near_misses": [{"change": {"1": 2}}]}, "must be text. Put the value in quotes"),
        (SERVED | {"goal": STEP | {"send": {"arguments": {}}}}, "needs `call`"),
        (SERVED | {"goal": STEP | {"solution": {}}}, "`solution` is not a known key"),
        (SERVED | {"request": {"call": "a", "client": ["loud"]}}, "it has no prefix"),
        (SERVED | {"request": {"call": "a", "version": "both"}}, "`version` must be '2026-07-28'"),
        (LEAST | {"files": dict.fromkeys("abcdefghijklmnopqrstu", "")}, "must be at most 20"),
    ],
)
def test_a_mistake_is_named(keys, words):
    [problem] = problems_in(keys)

    assert words in problem.message
    assert problem.message.startswith("Exercise block:")


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 3) | st.sampled_from(["", "a", "main.py", "a/b"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["file", "say", "when", "send", "call", "client", "says", "change"]),
            inner,
        )
    ),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from(list(Block.model_fields)), VALUES, max_size=2))
def test_any_keys_give_a_block_or_a_problem_inside_the_fence(changes):
    keys = SERVED | changes

    assert all(10 <= problem.line <= 10 + len(keys) for problem in problems_in(keys))


def test_an_exercise_and_a_lab_cannot_share_an_id():
    lab = "```playground\nid: double\ngoal: {say: Fail., when: {status: 400}}\n```\n"

    [problem] = read_source(lab + fence_of("python"), "a.md").errors

    assert "same `id`" in problem.message


def test_a_missing_file_stops_publishing_at_its_line(course):
    [problem] = read_source(fence_of("server"), "a.md", CourseFiles(course)).errors

    assert (problem.line, "code/solution.py is not in" in problem.message) == (7, True)


def test_a_file_saved_on_windows_reads_as_a_clean_one(course):
    source = "id: a\nsolution: {file: ../code/a.py}\ntests: 'def test_a(): pass'"
    store_asset(course, "code/a.py", b"\xef\xbb\xbfx = 1\r\ny = 2\r\n")

    read_file = files_beside(Lesson(course=course, path="one/lesson.md"), [source])

    assert read_block(source, read_file).solution == "x = 1\ny = 2\n"


def test_the_solution_is_in_neither_search_nor_a_rendered_file():
    document = read_source(f"# A\n\nText.\n\n{fence_of('python')}", "a.md")

    assert "2 * n" in fence_of("python")
    assert "2 * n" not in body_html(document) + str(document.sections)


def test_imports_are_found_however_they_are_written():
    code = "import os, numpy.linalg as la\nfrom yaml import load\nif 1: import jwt\n# no pytest"

    assert imports_of(read_block(dumps(LEAST)), code) == ["jwt", "numpy", "os", "yaml"]


def test_the_docs_show_the_examples_and_every_key():
    docs = (ROOT / "docs/exercises.md").read_text(encoding="utf-8")
    shown = re.findall(r"````markdown\n(.*?)````", docs, re.DOTALL)

    assert shown == [fence_of(path.stem[2:]) for path in sorted(FOLDER.glob("*.md"))]
    assert [key for key in Block.model_fields if f"| `{key}` |" not in docs] == []
