"""The course `mcp-build`. Its listings and commands are run in tests/deployment."""

import pytest
from django.core.management import call_command

from authoring.importing import import_bundled
from courses.models import Course
from playground.exercises.blocks import read_block
from tests.content.course import BUILD_FOLDER, BUILD_LESSONS, FOLDER, LESSONS


def test_lint_finds_no_error_and_no_warning(capsys):
    call_command("lint", BUILD_FOLDER, strict=True)

    assert capsys.readouterr().out == "0 errors, 0 warnings.\n"


def test_solutions_pass_and_starters_and_near_misses_fail(capsys):
    call_command("prove", BUILD_FOLDER)

    count = sum(len(lesson.activities) for lesson in BUILD_LESSONS.values())
    assert f" {count} exercises" in capsys.readouterr().out


@pytest.mark.parametrize("name", BUILD_LESSONS)
def test_lesson_has_a_quiz_and_sources_and_its_exercises_help(name):
    lesson = BUILD_LESSONS[name]

    assert len(lesson.questions) >= 2
    assert any("modelcontextprotocol" in link.target for link in lesson.links)
    for exercise in lesson.activities:
        block = read_block(exercise.source)
        assert len(block.hints) >= 2, block.id
        assert len(block.near_misses) >= 2, block.id
        assert all(miss.says for miss in block.near_misses), block.id


def test_an_upgraded_site_gains_the_course_and_links_between_the_two_work(db, client, tmp_path):
    (tmp_path / "mcp").mkdir()
    (tmp_path / "mcp/old.md").write_text("# From the last release\n")
    import_bundled(tmp_path)

    import_bundled(FOLDER.parent)

    assert set(Course.objects.values_list("slug", flat=True)) == {"mcp", "mcp-build"}
    for lessons, other in (BUILD_LESSONS, "/courses/mcp/"), (LESSONS, "/courses/mcp-build/"):
        links = {link.target for lesson in lessons.values() for link in lesson.links}
        across = [link for link in links if link.startswith(other)]
        assert across
        assert [link for link in across if client.get(link).status_code != 200] == []
