"""A question bank that is imported on its own, or lies among a course's files."""

import pytest

from authoring.importing import import_course
from courses.models import Course
from formats.folders.tree import read_upload
from tests.authoring.files.folders import INTRO, lesson, load, outline, parley
from tests.formats.test_spreadsheet_banks import FILES, WRITTEN

pytestmark = pytest.mark.django_db


def import_bank(count, slug=None, right="a"):
    text = "".join(f"Question {n}? {{={right} ~b}}\n\n" for n in range(count))
    report = import_course(read_upload("exam.gift", text.encode()), slug)
    assert report.ok, report.errors
    return report


@pytest.fixture
def small_lessons(monkeypatch):
    monkeypatch.setattr("formats.banks.bank.MAX_PART_BYTES", 200)
    monkeypatch.setattr("formats.banks.bank.QUESTIONS_IN_A_PART", 3)


def test_a_bank_over_the_size_of_a_lesson_comes_as_several():
    text = "".join(f"{n} {'word ' * 20_000}{{T}}\n\n" for n in range(6))

    report = import_course(read_upload("exam.gift", text.encode()))

    assert outline("exam") == [("", ["exam", "exam-part-2"])]
    assert "it comes as 2" in report.warnings[0].message
    assert Course.objects.get().title == "Exam"


def test_importing_it_again_updates_its_parts(small_lessons):
    import_bank(2)
    import_bank(5)
    assert import_bank(5).changes == []

    import_bank(7, right="c")

    assert outline("exam") == [("", ["exam", "exam-part-2", "exam-part-3"])]
    assert lesson("exam-part-2", "exam").published.source.count("[x] c") == 3


def test_a_part_that_the_bank_no_longer_fills_is_named(small_lessons):
    import_bank(7)

    warnings = import_bank(5).warnings

    assert any("no longer fills exam-part-3.md" in each.message for each in warnings)


@pytest.mark.parametrize("name", FILES)
def test_a_spreadsheet_is_converted_and_imported(name, tmp_path):
    (tmp_path / name).write_bytes(FILES[name])

    _, converted = parley("convert", tmp_path / name)
    _, imported = parley("import", tmp_path / name, "--course", "demo")

    assert converted.endswith(WRITTEN)
    assert Course.objects.get().lessons.get().published.source.endswith(WRITTEN)
    assert ("encoding was guessed" in imported) == (name == "plain.csv")


@pytest.mark.parametrize("name", FILES)
def test_a_spreadsheet_of_questions_is_not_served_even_through_a_link(client, name):
    path = f"a/handouts/{name}"

    load({"a/README.md": f"{INTRO}\n[Data](handouts/{name})", path: FILES[name]}, access="public")

    assert client.get(f"/courses/demo/-/files/{path}").status_code == 404
