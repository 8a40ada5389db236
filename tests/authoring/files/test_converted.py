"""A course of another tool's on the site: importing it again, exporting it, and moving for good."""

import pytest

from courses.models import Lesson
from tests.authoring.files.folders import (
    as_bytes,
    contents,
    exported,
    lesson,
    load,
    outline,
    parley,
    png,
    write,
)
from tests.factories import publish

pytestmark = pytest.mark.django_db

BOOK = {
    "book.toml": '[book]\ntitle = "Tea"',
    "src/SUMMARY.md": "- [B](b.md)\n- [A](a.md)",
    "src/a.md": "# A\n\nFirst.\n\n![Pot](p.png)\n\n{{#include ../part.md}}\n\n[Last](nowhere.md)\n",
    "src/b.md": "# B\n",
    "src/p.png": png(),
    "part.md": "One.\n\n[Two](gone.md)\n\nThree.\n",
}
MDX = {"a.mdx": "# A\n\n<Tip>Warm it.</Tip>\n"}


def test_problems_name_the_file_and_line_that_the_author_wrote(tmp_path):
    _, output = parley("lint", write(tmp_path, BOOK))
    assert f"{tmp_path}/part.md:3: warning: The link to gone.md" in output
    assert f"{tmp_path}/src/a.md:9: warning: The link to nowhere.md" in output


def test_importing_again_follows_an_included_file_and_keeps_the_sites_edit():
    load(BOOK)
    assert load(BOOK).changes == []
    before = lesson("a")
    publish(before, before.published.source.replace("First.", "Edited."))

    load(BOOK | {"part.md": "Other.\n"})

    after = lesson("a")
    assert after.pk == before.pk
    assert "Edited.\n\n![Pot](p.png)\n\nOther." in after.published.source


@pytest.mark.parametrize("files", [BOOK, MDX])
def test_lessons_that_came_in_unconverted_keep_their_identity(files, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("formats.folders.reading.convert_tree", lambda tree, *others: tree)
        load(files)
    before = list(Lesson.objects.values_list("pk", "slug", "archived"))

    load(files)

    assert list(Lesson.objects.values_list("pk", "slug", "archived")) == before
    assert "converted_from" in lesson("a").published.source


@pytest.mark.parametrize("files", [BOOK, MDX])
def test_export_never_writes_over_the_originals(files, tmp_path):
    source = write(tmp_path / "demo", files)
    parley("import", source)

    worked, output = parley("export", "demo", source, "--force")

    assert not worked
    assert "holds the originals" in output
    assert contents(source) == as_bytes(files)
    assert [parley("export", "demo", tmp_path / "copy")[0] for _ in range(2)] == [True, True]


@pytest.mark.parametrize("files", [BOOK, MDX])
def test_an_export_is_the_same_course_and_is_not_converted_twice(files):
    load(files)
    publish(lesson("a"), lesson("a").published.source + "\n<Tip>{{#include x}}</Tip>\n")

    load(exported(), "copy")

    assert outline("copy") == outline()
    assert lesson("a", "copy").published.source == lesson("a").published.source


def test_convert_writes_a_folder_that_gives_the_same_course(tmp_path):
    source, out = write(tmp_path / "demo", BOOK), tmp_path / "out"
    parley("import", source)

    worked, output = parley("convert", source, "--out", out)

    assert worked
    assert output.endswith(f"Wrote 2 lessons to {out}.\n")
    assert set(contents(out)) == {"course.yml", "src/a.md", "src/b.md", "src/p.png"}
    assert parley("import", out, "--course", "demo")[1].startswith("Nothing changed. “Tea”")


@pytest.mark.parametrize(
    ("out", "cause"), [(None, "--out"), ("demo/new", "outside"), (".", "not empty")]
)
def test_convert_writes_only_to_a_new_folder_of_its_own(tmp_path, out, cause):
    source = write(tmp_path / "demo", BOOK)
    before = contents(tmp_path)

    worked, output = parley("convert", source, *(["--out", tmp_path / out] if out else []))

    assert (worked, cause in output, contents(tmp_path)) == (False, True, before)
