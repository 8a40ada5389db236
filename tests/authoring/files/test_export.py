import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from authoring.exporting import export_course
from authoring.importing import import_course
from authoring.publishing import read_source, save_revision
from courses.models import Course, Lesson
from formats.folders.config import MARK_FILE
from formats.folders.tree import read_upload
from tests.authoring.files.edits import SITE_EDITS, change, edit_on_site
from tests.authoring.files.folders import (
    BANK,
    COURSE,
    ERRORS,
    INTRO,
    as_bytes,
    attempt,
    contents,
    exported,
    lesson,
    load,
    parley,
    png,
    without,
    write,
)
from tests.factories import make_course, make_lesson, publish

pytestmark = pytest.mark.django_db

AS_SAVED = COURSE | {
    "course.yml": "# Ours\r\ntitle: Demo\r\nexclude: [drafts/, files/]\r\ncolour: blue\r\n",
    "README.md": "\ufeffAbout it.\r\n",
    "1-basics/README.md": "# First things\n",
    "1-basics/1-intro.md": "\ufeff---\r\nmood: calm\r\n---\r\n# Intro\r\n\r\n![A](a.png)  ",
    "1-basics/a.png": png(),
    "3-sky/README.md": "# Sky\r\n\r\nLook up.\r\n\r\n\r\n",
    "3-sky/quiz.json": f"\ufeff{BANK}\r\n",
    "3-sky/notes.md": "Notes\r\n",
    "3-sky/outputs/sheet.md": "Sheet\r\n",
    "4-later.md": "---\ndraft: true\n---\n# Later",
}
BOOK = {
    "book.toml": "",
    "src/SUMMARY.md": "- [B](b.md)\n- [A](a.md)",
    "src/a.md": INTRO,
    "src/b.md": ERRORS,
}


def as_seen(course):
    """All that a course's authors see, but for history and what is archived."""
    course.refresh_from_db()
    values = [course.title, course.access, course.pass_mark, course.topics, course.description]
    for module in course.modules.filter(archived=False):
        lessons = [
            (x.slug, x.title, x.attachments, bool(x.published), (x.published or x.latest).source)
            for x in module.lessons.filter(archived=False).in_order()
        ]
        values += [(module.title, module.unpublished, lessons)] if lessons or module.title else []
    return values, set(course.assets.filter(width__gt=0).values_list("path", "digest"))


def test_untouched_files_come_back_byte_for_byte():
    load(AS_SAVED)
    load(BOOK, "book")
    assert exported() == as_bytes(AS_SAVED)
    assert without(exported("book"), "course.yml") == as_bytes(BOOK)


def test_an_edit_changes_only_its_own_file_and_its_own_setting():
    course = load(AS_SAVED).course
    publish(lesson("sky"), lesson("sky").latest.source.replace("up", "high"))
    Course.objects.update(title="Other")

    files = export_course(course).files

    changed = {path for path, data in as_bytes(AS_SAVED).items() if files[path] != data}
    assert changed == {"3-sky/README.md", "course.yml"}
    assert files["course.yml"].startswith(
        b"# Ours\nexclude: [drafts/, files/]\ncolour: blue\ntitle: Other\n"
    )


def test_an_export_can_be_edited_and_imported_without_a_clash():
    course = make_course()
    make_lesson(course, "Tools", "Written in the browser.")
    files = export_course(course).files

    for old, new in (b"browser", b"zip"), (b"# Tools", b"# More tools"):
        files["tools.md"] = files["tools.md"].replace(old, new)
        assert load(files).changes == ["Updated lesson tools.md"]

    publish(lesson("tools"), "# Tools\n\nAgain in the browser.")
    assert attempt(files | {"tools.md": b"Gamma"}).clashes


def test_an_export_does_not_let_older_files_overwrite_a_browser_edit():
    course = load(COURSE).course
    publish(lesson("intro"), INTRO + "Alpha")
    load(export_course(course).files)

    assert not load(COURSE).changes
    assert attempt(COURSE | {"1-basics/1-intro.md": INTRO + "Beta"}).clashes


def test_a_file_added_beside_an_outline_takes_its_place_by_name():
    course = load(COURSE).course
    Lesson.objects.filter(slug="errors").update(slug="faults")
    load(export_course(course).files | {"1-basics/1b-new.md": "# New", "3-end/a.md": "# A"})
    slugs = [x.slug for x in course.lessons.in_order()]
    assert slugs == ["intro", "1b-new", "tools", "faults", "a"]


def test_a_draft_newer_than_the_published_text_is_reported_and_left_alone():
    course = load(COURSE).course
    save_revision(lesson("intro"), "# Soon", read_source("# Soon", ""))

    export = export_course(course)

    assert export.files["1-basics/1-intro.md"] == INTRO.encode()
    assert "draft" in export.notes[0]
    assert not load(export.files).changes
    assert lesson("intro").latest.source == "# Soon"


@settings(max_examples=settings.default.max_examples // 2)
@given(st.sampled_from([AS_SAVED, BOOK]), SITE_EDITS)
def test_whatever_was_done_on_the_site_survives_export_and_import(files, edits):
    with transaction.atomic():
        course = load(files).course
        edit_on_site(course, edits)
        before = as_seen(course)
        export = export_course(course)
        tree = read_upload("any.zip", export.zip())

        again, copy = import_course(tree, "demo"), import_course(tree, "copy")

        assert (again.ok, again.changes, copy.ok) == (True, [], True)
        assert load(files).changes == []
        assert as_seen(course) == as_seen(copy.course) == before
        assert export_course(copy.course).files == export.files
        transaction.set_rollback(True)


def test_exporting_over_its_own_folder_updates_it_and_leaves_other_files(tmp_path):
    folder = write(tmp_path / "demo", AS_SAVED | {"drafts/x.md": "Mine", "LICENSE": "MIT"})
    parley("import", folder)
    publish(lesson("sky"), lesson("sky").latest.source.replace("blue", "high"))
    change(lesson("errors"), archived=True)

    ok, output = parley("export", "demo", folder)

    assert ok, output
    assert set(AS_SAVED) ^ set(contents(folder)) == {
        *("drafts/x.md", "LICENSE", MARK_FILE),
        *("3-sky/quiz.json", "2-more/1-errors.md"),
    }
    assert "Nothing changed" in parley("import", folder)[1]


@pytest.mark.parametrize("path", ["README.md", "1-basics/1-intro.md"])
def test_export_stops_before_it_writes_over_work_that_the_site_lacks(tmp_path, path):
    load(AS_SAVED)
    write(tmp_path, {path: "Mine"})

    ok, output = parley("export", "demo", tmp_path)

    assert (ok, contents(tmp_path)) == (False, {path: b"Mine"})
    assert path in output
    assert parley("export", "demo", tmp_path, "--force")[0]
    assert without(contents(tmp_path), MARK_FILE) == as_bytes(AS_SAVED)


def test_export_does_not_follow_a_link_out_of_the_folder(tmp_path):
    load(COURSE)
    for name in "out", "elsewhere":
        (tmp_path / name).mkdir()
    (tmp_path / "out/2-more").symlink_to(tmp_path / "elsewhere")

    assert not parley("export", "demo", tmp_path / "out", "--force")[0]
    assert contents(tmp_path) == {}


def test_export_names_a_missing_course_or_an_unusable_folder(tmp_path):
    load(COURSE)
    write(tmp_path, {"file": ""})
    assert "There is no course “dmeo”" in parley("export", "dmeo", tmp_path)[1]
    assert "Not a directory" in parley("export", "demo", tmp_path / "file")[1]
