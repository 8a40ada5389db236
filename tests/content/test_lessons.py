import pytest
from django.core.management import call_command

from tests.content.course import FOLDER, LESSONS


def test_lint_finds_no_error_and_no_warning(capsys):
    call_command("lint", FOLDER, strict=True)

    assert capsys.readouterr().out == "0 errors, 0 warnings.\n"


@pytest.mark.parametrize("name", LESSONS)
def test_lesson_cites_its_sources_and_ends_with_what_to_remember(name):
    lesson = LESSONS[name]

    assert any("modelcontextprotocol" in link.target for link in lesson.links)
    assert lesson.headings[-1].text == "Remember for the exam"


def test_every_diagram_has_a_title_and_a_description():
    code = [block for lesson in LESSONS.values() for block in lesson.code]
    diagrams = [block.text for block in code if block.info == "mermaid"]

    assert diagrams
    assert [text for text in diagrams if "accTitle:" not in text or "accDescr:" not in text] == []
