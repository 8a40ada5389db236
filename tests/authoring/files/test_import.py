import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pytest_django.asserts import assertContains

from authoring import publishing
from courses.models import Asset, Completion, Course, Lesson, Module, Revision
from quizzes.models import Question
from tests.authoring.files.folders import (
    BANK,
    COURSE,
    ERRORS,
    INTRO,
    TOOLS,
    attempt,
    lesson,
    load,
    outline,
    png,
    without,
)
from tests.factories import client_of, publish
from tests.teaching.school import complete

pytestmark = pytest.mark.django_db


def test_a_folder_becomes_a_course_that_is_private_unless_it_says_otherwise():
    readme = "![Logo](https://x.example/a.png)\n\n# Protocols\n\n*Q* &\nA.\n\nMore."
    course = load(without(COURSE, "course.yml") | {"README.md": readme}).course

    assert (course.title, course.summary, course.access) == ("Protocols", "Q & A.", "invited")
    assert outline() == [("Basics", ["intro", "tools"]), ("More", ["errors"])]


def test_a_title_comes_from_front_matter_then_heading_then_name():
    load({"1.md": "---\ntitle: Said\n---\n# Not", "2.md": "# Headed", "3-from_name.md": "Text"})
    assert [x.title for x in Lesson.objects.in_order()] == ["Said", "Headed", "From name"]


def test_a_title_taken_from_the_name_follows_a_rename():
    load({"old-name.md": "Text with no heading."})
    load({"new-name.md": "Text with no heading."})
    assert (Lesson.objects.get().title, lesson("new-name").published.title) == ("New name",) * 2


def test_characters_that_no_database_stores_are_replaced():
    mkdocs = 'site_name: "A\\0"\nnav: [{"B\\ud800": [a.md]}]'
    assert load({"mkdocs.yml": mkdocs, "docs/a.md": "# C\0"}).course.title == "A\ufffd"
    assert (outline(), lesson("a").title) == ([("B\ufffd", ["a"])], "C\ufffd")


def test_importing_again_neither_renders_nor_writes(monkeypatch):
    files = COURSE | {
        "3-x/README.md": "# X\n\n![A](a.png)",
        "3-x/quiz.json": BANK,
        "3-x/a.png": png(),
    }
    load(files)
    monkeypatch.setattr(publishing, "parse_lesson", None)
    monkeypatch.setattr("formats.banks.bank.parse_lesson", None)

    with CaptureQueriesContext(connection) as queries:
        assert load(files).changes == []

    assert len(queries) < 15
    assert all(query["sql"].startswith("SELECT") for query in queries)


def test_other_line_endings_are_no_change():
    load(COURSE)
    assert not load({p: "\ufeff" + x.replace("\n", "\r\n") for p, x in COURSE.items()}).changes


def test_a_faulty_file_is_named_and_the_course_stays_as_it_was():
    load(COURSE)
    faulty = {"1-basics/1-intro.md": INTRO + "More.", "2-more/2-bad.md": "# Bad\n\n<quiz>\nWhy?\n"}

    report = attempt(COURSE | faulty)

    assert [(error.path, error.line) for error in report.errors] == [("2-more/2-bad.md", 3)]
    assert Revision.objects.count() == 3


def test_a_failure_half_way_writes_nothing(monkeypatch):
    monkeypatch.setattr("authoring.sync.baselines.Copy.record", None)
    with pytest.raises(TypeError):
        attempt(COURSE)
    assert not Course.objects.exists()


def test_an_edit_made_while_the_import_renders_is_not_lost():
    load(COURSE)

    def edit(*progress):
        if "meanwhile" not in lesson("intro").published.source:
            publish(lesson("intro"), INTRO.replace("Intro", "Typed meanwhile"))

    load(COURSE | {"1-basics/1-intro.md": INTRO + "New."}, progress=edit)

    assert lesson("intro").published.source == INTRO.replace("Intro", "Typed meanwhile") + "New."


def test_an_import_gives_up_on_a_course_that_never_stops_changing():
    load(COURSE)

    def edit(*progress):
        publish(lesson("errors"), lesson("errors").published.source + "More.")

    report = attempt(COURSE | {"1-basics/1-intro.md": INTRO + "New."}, progress=edit)

    assert "kept changing" in str(report.errors[0])
    assert lesson("intro").published.source == INTRO


def test_a_dry_run_lists_the_changes_and_makes_none():
    load(COURSE)
    files = without(COURSE, "2-more/1-errors.md") | {"1-basics/3-new.md": "# New"}

    assert load(files, dry_run=True).changes == [
        "Archived module “More”",
        "Added lesson 1-basics/3-new.md",
        "Archived lesson 2-more/1-errors.md",
    ]
    assert outline() == [("Basics", ["intro", "tools"]), ("More", ["errors"])]


def test_images_and_links_work_and_a_dead_link_is_named(client):
    text = "# Intro\n\n![Flow](img/flow.png) [Next](../tools/calls.md#errors)\n\n[Gone](missing.md)"
    files = {"basics/intro.md": text, "basics/img/flow.png": png(), "tools/calls.md": "## Errors"}

    report = load(files, access="public")

    page = client.get("/courses/demo/intro/")
    assertContains(page, 'href="/courses/demo/calls/#errors"')
    assertContains(page, 'src="/courses/demo/-/files/basics/img/flow.png')
    assertContains(page, 'width="3"')
    assert client.get("/courses/demo/-/files/basics/img/flow.png").getvalue() == png()
    assert list(map(str, report.warnings)) == [
        "basics/intro.md:5: warning: The link to missing.md leads nowhere."
    ]


def test_a_retitled_renamed_and_moved_lesson_keeps_its_records(learner):
    load(COURSE)
    before, question = lesson("tools"), Question.objects.get()
    complete(learner, before)
    moved = {"2-more/0-calling-tools.md": TOOLS.replace("# Tools", "# Calling tools")}

    load(without(COURSE, "1-basics/2-tools.md") | moved)

    assert outline() == [("Basics", ["intro"]), ("More", ["calling-tools", "errors"])]
    assert (lesson("calling-tools"), Question.objects.get()) == (before, question)
    client = client_of(learner)
    assertContains(client.get("/courses/demo/"), "1 of 3")
    assert client.get("/courses/demo/tools/").url == "/courses/demo/calling-tools/"


def test_taking_an_old_address_and_linking_to_a_draft_are_warned_of():
    load({"a.md": INTRO})
    load({"b.md": INTRO})

    report = load({"b.md": INTRO, "a.md": "[Soon](c.md)", "c.md": "---\ndraft: true\n---\n# C"})

    assert [warning.message for warning in report.warnings] == [
        "This takes “a”, an old address of b.md. Links now lead here.",
        "Learners cannot follow the link to c.md: it is unpublished.",
    ]


def test_an_id_survives_a_rename_with_all_new_text():
    load({"a.md": f"---\nid: one\n---\n{INTRO}"})
    before = lesson("a")
    load({"b.md": f"---\nid: one\n---\n{ERRORS}", "a.md": INTRO})
    assert lesson("b") == before


def test_two_lessons_cannot_share_an_id():
    report = attempt({"a.md": "---\nid: x\n---\nA", "b.md": "---\nid: x\n---\nB"})
    assert [error.path for error in report.errors] == ["a.md", "b.md"]


def test_lessons_that_swap_names_take_their_records_and_links_along(client):
    load({"a.md": INTRO, "b.md": ERRORS, "c.md": "[See](a.md)"}, access="public")
    first, second = lesson("a"), lesson("b")

    load({"b.md": INTRO, "a.md": ERRORS + "Edited.", "c.md": "[See](a.md)"})

    assert (lesson("b"), lesson("a")) == (first, second)
    assertContains(client.get("/courses/demo/a/"), "Every failure")
    assertContains(client.get("/courses/demo/c/"), '<a href="/courses/demo/a/">See</a>')


def test_links_follow_a_lesson_whose_slug_changes():
    files = {"1-quiz.md": INTRO, "c.md": "[See](1-quiz.md)"}
    load(files)
    load(files | {"2-quiz.md": ERRORS})
    assert "/courses/demo/1-quiz/" in lesson("c").published.parts[0]


def test_swapping_two_lessons_changes_only_their_order(learner):
    load(COURSE)
    Completion.objects.create(learner=learner, lesson=lesson("intro"))
    files = without(COURSE, "1-basics/1-intro.md", "1-basics/2-tools.md")

    load(files | {"1-basics/2-intro.md": INTRO, "1-basics/1-tools.md": TOOLS})

    assert outline() == [("Basics", ["tools", "intro"]), ("More", ["errors"])]
    assert [model.objects.count() for model in (Module, Lesson, Revision, Question)] == [2, 3, 3, 1]
    assert Completion.objects.get().lesson.slug == "intro"


def test_a_renamed_folder_is_the_same_module():
    load(COURSE)
    module = lesson("errors").module
    load(without(COURSE, "2-more/1-errors.md") | {"0-first/errors.md": ERRORS})
    assert Module.objects.first() == module
    assert outline() == [("First", ["errors"]), ("Basics", ["intro", "tools"])]


def test_a_vanished_lesson_is_archived_and_comes_back_with_its_file():
    load(COURSE)
    before = lesson("errors")

    load(without(COURSE, "2-more/1-errors.md"))
    assert lesson("errors").archived
    load(COURSE)

    assert Lesson.objects.live().in_order().last() == before


def test_a_different_lesson_does_not_inherit_an_archived_ones_records():
    load({"a.md": INTRO, "b.md": ERRORS})
    old = lesson("b")
    load({"a.md": INTRO})
    load({"a.md": INTRO, "b.md": TOOLS})
    assert lesson("b") != old
    assert not load({"a.md": INTRO, "b.md": TOOLS}).changes


def test_a_draft_is_saved_even_with_errors_and_is_not_published(client):
    draft = "---\ndraft: true\n---\n"
    load(COURSE)

    report = load(COURSE | {"1-basics/1-intro.md": draft + INTRO, "new.md": draft + "<quiz>\n"})

    assert [warning.path for warning in report.warnings] == ["new.md"]
    assert lesson("new").latest.source == draft + "<quiz>\n"
    assert [client.get(f"/courses/demo/{x}/").status_code for x in ("intro", "new")] != [200, 200]
    assert [x.slug for x in Lesson.objects.live().in_order()] == ["tools", "errors"]
    load(COURSE)
    assert client.get("/courses/demo/intro/").status_code == 200


def test_nothing_that_holds_a_key_or_a_draft_becomes_an_asset():
    secrets = {
        "a/quiz.json": BANK,
        "a/outputs/more.json": BANK,
        "a/outputs/bank.gift": "Sky? {=Blue ~Red}",
        "a/outputs/test.md": TOOLS,
        "a/README.md.bak": TOOLS,
        "a/outputs/later.md": "---\ndraft: true\n---\nSoon",
        "b/README.md": "---\ndraft: true\n---\nSoon",
    }
    links = " ".join(f"[x](../{path})" for path in secrets)

    load(secrets | {"a/README.md": f"# A\n\n{links}", "a/outputs/sheet.md": "Sheet"})

    assert list(Asset.objects.values_list("path", flat=True)) == lesson("a").attachments
    assert lesson("a").attachments == ["a/outputs/sheet.md"]


def test_an_open_code_block_cannot_print_the_questions_that_follow_it():
    report = attempt({"a/README.md": "# A\n\n```python\nx = 1\n", "a/quiz.json": BANK})
    assert [error.path for error in report.errors] == ["a/README.md"]


def test_a_broken_bank_is_an_error_in_that_file():
    report = attempt({"a/README.md": INTRO, "a/quiz.json": "[\n{,]"})
    assert [(error.path, error.line) for error in report.errors] == [("a/quiz.json", 2)]


def test_a_replaced_image_gets_its_new_size_and_a_removed_one_goes():
    files = {"a.md": "![A](a.png)", "a.png": png(), "b.png": png()}
    load(files)

    load(without(files, "b.png") | {"a.png": png(40, 30)})

    assert 'width="40"' in lesson("a").published.parts[0]
    assert (Asset.objects.get(removal=None).path, Revision.objects.count()) == ("a.png", 1)


def test_a_file_with_another_id_is_another_lesson_though_it_has_the_same_name():
    load({"a.md": f"---\nid: one\n---\n{ERRORS}"})
    before = lesson("a")
    load({"a.md": f"---\nid: two\n---\n{INTRO}"})
    assert lesson("a") != before


def test_lessons_that_share_a_template_are_told_apart_when_all_are_renamed_and_edited():
    template = " ".join(f"word{n}" for n in range(60))
    texts = [f"{template} " + " ".join(f"own{n}x{k}" for k in range(20)) for n in range(25)]
    load({f"old{n}.md": text for n, text in enumerate(texts)})
    before = dict(Lesson.objects.values_list("pk", "slug"))

    load({f"new{n}.md": f"{text} Edited." for n, text in enumerate(texts)})

    after = dict(Lesson.objects.values_list("pk", "slug"))
    assert after == {pk: slug.replace("old", "new") for pk, slug in before.items()}
