import re
from pathlib import Path
from shutil import copytree

import pytest

from tests.authoring.files.folders import (
    BANK,
    contents,
    lesson,
    load,
    outline,
    parley,
    without,
    write,
)

pytestmark = pytest.mark.django_db
DOCS = Path(__file__).parents[3] / "docs"
EXAMPLE = DOCS / "examples/baking"


def blocks(language):
    page = (DOCS / "courses.md").read_text(encoding="utf-8")
    return [text for _, text in re.findall(rf"(?ms)^(`{{3,}}){language}\n(.*?)^\1$", page)]


def test_the_opening_commands_print_what_the_page_shows(tmp_path, monkeypatch):
    copytree(EXAMPLE, tmp_path / "baking")
    monkeypatch.chdir(tmp_path)
    steps = [step.split("\n", 1) for step in blocks("console")[0].split("$ parley ")[1:]]

    assert [parley(*line.split()) for line, _ in steps] == [(True, shown) for _, shown in steps]
    assert without(contents(tmp_path / "copy"), "parley-export.yml") == contents(EXAMPLE)


def test_the_lesson_folder_is_one_lesson_with_two_attachments():
    names = [line.split()[0] for line in blocks("text")[1].splitlines()[1:]]
    load({f"03-starters/{name}": BANK if "json" in name else "Text" for name in names})
    assert (len(lesson("starters").attachments), lesson("starters").published.question_count) == (
        2,
        1,
    )


def test_the_settings_and_the_outline_apply():
    course = load(contents(EXAMPLE) | {"course.yml": "".join(blocks("yaml"))}).course
    assert (course.pass_mark, course.topics) == (80, {"Dough": 60, "Oven": 40})
    assert outline() == [("Heat first", ["heat", "which-flour"]), ("Later", [])]


def test_the_message_that_is_wrong_on_purpose_needs_its_mark(tmp_path):
    [text] = blocks("markdown")
    assert parley("lint", write(tmp_path, {"a.md": text}), "--strict")[0]
    assert not parley("lint", write(tmp_path, {"a.md": text.replace(" invalid", "")}), "--strict")[
        0
    ]
