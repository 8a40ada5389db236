import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from authoring.importing import import_bundled
from authoring.publishing import read_source, save_revision
from courses.assets import store_asset
from courses.models import Asset, Course, Lesson, Module, Revision
from tests.authoring.files.edits import SITE_EDITS, edit_on_site
from tests.authoring.files.folders import (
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
    write,
)
from tests.factories import make_course, make_lesson, publish

pytestmark = pytest.mark.django_db
EDITED = COURSE | {"1-basics/1-intro.md": INTRO + "Beta", "2-more/1-errors.md": ERRORS + "Gamma"}


def save_draft(slug, source):
    save_revision(lesson(slug), source, read_source(source, ""))


def subjects(report):
    return [clash.message.partition(" was changed")[0] for clash in report.clashes]


def test_a_browser_edit_stays_while_its_file_is_unchanged():
    load(COURSE)
    publish(lesson("tools"), TOOLS + "Alpha")

    report = load(EDITED)

    assert lesson("tools").published.source.endswith("Alpha")
    assert lesson("intro").published.source.endswith("Beta")
    assert report.kept == ["1-basics/2-tools.md (“tools”): the text was changed on the site"]


@pytest.mark.parametrize("edit", [lambda s, text: publish(lesson(s), text), save_draft])
def test_a_clash_names_the_lesson_and_changes_nothing(edit):
    load(COURSE)
    edit("intro", INTRO + "Alpha")

    [clash] = attempt(EDITED).clashes

    assert "1-basics/1-intro.md" in clash.message
    assert lesson("intro").latest.source.endswith("Alpha")
    assert lesson("errors").latest.source == ERRORS


@pytest.mark.parametrize(("side", "ending"), [("files", "Beta"), ("site", "Alpha")])
def test_choosing_a_side_settles_a_clash_for_good(side, ending):
    load(COURSE)
    publish(lesson("intro"), INTRO + "Alpha")

    load(EDITED, prefer={attempt(EDITED).clashes[0].key: side})

    assert not load(EDITED).changes
    assert lesson("intro").published.source.endswith(ending)
    assert lesson("intro").revisions.filter(source__endswith="Alpha").exists()
    assert lesson("errors").published.source.endswith("Gamma")


def test_a_choice_does_not_hold_for_a_text_that_was_edited_since():
    load(COURSE)
    publish(lesson("intro"), INTRO + "Alpha")
    [clash] = attempt(EDITED).clashes
    publish(lesson("intro"), INTRO + "Delta")
    assert attempt(EDITED, prefer={clash.key: "files"}).clashes


def test_the_files_edit_reaches_the_published_text_and_the_draft_behind_it():
    load(COURSE)
    save_draft("intro", INTRO.replace("Intro", "Soon"))

    load(EDITED)

    assert lesson("intro").published.source == INTRO + "Beta"
    assert lesson("intro").latest.source == INTRO.replace("Intro", "Soon") + "Beta"


def test_keeping_a_draft_publishes_nothing_that_clashed_with_it():
    load(COURSE)
    save_draft("intro", INTRO + "Alpha")
    load(EDITED, prefer="site")
    assert lesson("intro").published.source == INTRO
    assert lesson("intro").latest.source == INTRO + "Alpha"


@pytest.mark.parametrize(
    ("on_site", "in_files", "side"),
    [
        (("- [x] Right 1", "- [x] Alpha"), ("- [x] Right 1", "- [x] Beta"), "both"),
        (("- [x] Right 1", "- [x] Beta"), ("</quiz>", "- [ ] Beta\n</quiz>"), None),
    ],
    ids=["both keys", "the same choice twice"],
)
def test_a_merge_that_spoils_a_question_waits_as_a_draft(on_site, in_files, side):
    text = "# A\n\n<quiz>\nWhich?\n- [x] Right 1\n- [ ] No\n- [ ] Never\n</quiz>\n"
    load({"a.md": text})
    publish(lesson("a"), text.replace(*on_site))

    report = load({"a.md": text.replace(*in_files)}, prefer=side)

    assert lesson("a").published.source == text.replace(*on_site)
    assert on_site[1] in lesson("a").latest.source
    assert in_files[1] in lesson("a").latest.source
    assert "waits as a draft" in report.notes[-1]


@pytest.mark.parametrize("model", [Lesson, Module])
def test_editing_what_was_archived_on_the_site_is_a_clash(model):
    load(COURSE)
    model.objects.filter(path__startswith="2-more").update(archived=True)

    assert "was archived on the site" in str(*attempt(EDITED).clashes)
    load(EDITED, prefer="files")
    assert outline()[1] == ("More", ["errors"])


def test_a_draft_that_restores_the_imported_text_does_not_hide_a_published_edit():
    load(COURSE)
    publish(lesson("intro"), INTRO + "Alpha")
    save_draft("intro", INTRO)
    assert attempt(EDITED).clashes


def test_the_same_edit_on_both_sides_is_no_clash():
    load(COURSE)
    publish(lesson("intro"), INTRO + "Beta")
    save_draft("errors", ERRORS + "Gamma")
    assert load(EDITED).changes == ["Updated lesson 2-more/1-errors.md"]


def test_removing_a_file_that_was_edited_on_the_site_is_a_clash():
    load(COURSE)
    publish(lesson("errors"), ERRORS + "Alpha")
    files = without(COURSE, "2-more/1-errors.md")

    assert "removed from the files" in attempt(files).clashes[0].message
    load(files, prefer="site")
    load(files)

    assert outline()[1] == ("More", ["errors"])


def test_a_file_does_not_replace_a_lesson_that_was_written_in_the_browser():
    make_lesson(make_course(), "Intro", "Written here.")
    assert subjects(attempt({"intro.md": INTRO})) == ["intro.md (“intro”): the text"]


def test_every_kind_of_change_made_on_the_site_outlasts_changes_to_other_things():
    files = COURSE | {"a.png": png()}
    course = load(files).course
    Course.objects.update(title="Mine", access="invited", description="Here.")
    Module.objects.filter(title="More").update(title="Start", position=0)
    Module.objects.filter(title="Basics").update(position=1)
    Lesson.objects.filter(slug="tools").update(
        slug="calls", module=lesson("errors").module, position=9
    )
    Lesson.objects.filter(slug="intro").update(published=None)
    store_asset(course, "a.png", png(9, 9))
    make_lesson(course, "Extra", module=lesson("intro").module)

    load(
        files
        | EDITED
        | {"course.yml": COURSE["course.yml"] + "pass_mark: 50", "1-basics/0-a.md": "A"}
    )

    course.refresh_from_db()
    assert (course.title, course.access, course.description) == ("Mine", "invited", "Here.")
    assert course.pass_mark == 50
    assert outline() == [("Start", ["errors", "calls"]), ("Basics", ["a", "extra"])]
    assert lesson("intro").latest.source.endswith("Beta")
    assert Asset.objects.get().width == 9


def test_a_setting_a_file_or_an_order_changed_on_both_sides_is_a_clash():
    course = load({"1-a.md": INTRO, "2-b.md": TOOLS, "3-c.md": ERRORS, "a.png": png()}).course
    Course.objects.update(pass_mark=90)
    Lesson.objects.filter(slug="a").update(position=5)
    store_asset(course, "a.png", png(9, 9))
    files = {"1-a.md": INTRO, "2-b.md": TOOLS, "0-c.md": ERRORS, "a.png": png(5, 5)}

    report = attempt(files | {"course.yml": "pass_mark: 50"})

    assert subjects(report) == [
        "course: pass_mark",
        "a.png: the file",
        "course: the order of lessons",
    ]


def test_access_stays_unless_it_is_stated():
    load(COURSE, access="signed-in")
    assert load(COURSE).course.access == "signed-in"
    assert load(without(COURSE, "course.yml")).course.access == "signed-in"


def test_files_that_newly_close_a_course_close_it_or_clash():
    closing = {"a.md": INTRO, "course.yml": "access: invited"}
    load({"a.md": INTRO}, access="public")
    load({"a.md": INTRO}, "other")
    Course.objects.update(access="public")

    assert load(closing).course.access == "invited"
    assert subjects(attempt(closing, "other")) == ["course: access"]
    assert load(closing, "other", access="signed-in").course.access == "signed-in"


def test_an_image_stays_while_a_lesson_edited_on_the_site_shows_it():
    load({"a.md": INTRO, "a.png": png()})
    publish(lesson("a"), INTRO + "![A](a.png)")
    load({"a.md": INTRO})
    assert Asset.objects.exists()


def test_bundled_changes_arrive_but_never_over_an_edit_or_a_removal(tmp_path):
    write(tmp_path / "demo", COURSE)
    import_bundled(tmp_path)
    publish(lesson("intro"), INTRO + "Alpha")
    Lesson.objects.filter(slug="tools").update(archived=True)

    write(
        tmp_path / "demo", EDITED | {"1-basics/2-tools.md": TOOLS + "New", "2-more/2-b.md": "# B"}
    )
    import_bundled(tmp_path)

    assert outline() == [("Basics", ["intro"]), ("More", ["errors", "b"])]
    assert lesson("intro").published.source.endswith("Alpha")
    assert lesson("errors").published.source.endswith("Gamma")


def test_an_upgrade_does_not_undo_what_an_author_imported_into_a_bundled_course(tmp_path):
    write(tmp_path / "demo", COURSE)
    import_bundled(tmp_path)
    load(EDITED)
    import_bundled(tmp_path)
    assert lesson("intro").published.source.endswith("Beta")


def test_a_bundled_course_that_was_removed_stays_removed(tmp_path):
    write(tmp_path / "demo", COURSE)
    import_bundled(tmp_path)
    Course.objects.all().delete()
    import_bundled(tmp_path)
    assert not Course.objects.exists()


def test_a_faulty_bundle_or_a_taken_slug_does_not_stop_the_start(tmp_path, caplog):
    make_lesson(make_course("taken"), "Mine")
    write(tmp_path, {"bad/a.md": "<quiz>", "taken/a.md": INTRO, "good/a.md": INTRO})

    import_bundled(tmp_path)

    assert set(Lesson.objects.values_list("course__slug", "slug")) == {
        ("taken", "mine"),
        ("good", "a"),
    }
    assert "a.md:1:" in caplog.text


TEXTS = [INTRO, TOOLS, ERRORS, "# Short\n", "---\ndraft: true\n---\n# Later\n"]
PATHS = [
    f"{folder}{name}.md" for folder in ("", "x/", "y/") for name in ("1-a", "2-b", "3-a", "README")
]
FOLDERS = st.dictionaries(st.sampled_from(PATHS), st.sampled_from(TEXTS), max_size=5)


@settings(max_examples=settings.default.max_examples // 2)
@given(
    st.lists(st.tuples(FOLDERS, SITE_EDITS), min_size=2, max_size=3),
    st.sampled_from(["files", "site"]),
)
def test_any_import_settles_at_once_and_loses_no_lesson(rounds, side):
    with transaction.atomic():
        for files, edits in rounds:
            files = files | {"course.yml": "title: Demo", "z.md": "# Z\n"}
            before = set(Revision.objects.values_list("lesson", "source"))

            course = load(files, prefer=side).course

            assert load(files).changes == []
            assert before <= set(Revision.objects.values_list("lesson", "source"))
            edit_on_site(course, edits)
        transaction.set_rollback(True)


def test_unpublishing_in_the_files_leaves_a_waiting_draft_as_it_was():
    load(COURSE)
    save_draft("intro", "# Intro\n\nOnly in the draft.\n")
    entries = "[{file: 1-basics/1-intro.md, unpublished: true}, 1-basics/2-tools.md]"
    config = f"outline: [{{title: Basics, folder: 1-basics, lessons: {entries}}}]"

    load(COURSE | {"course.yml": config})

    assert lesson("intro").published is None
    assert "Only in the draft." in str(lesson("intro").latest.parts)


def test_hiding_a_lesson_and_showing_it_again_does_not_publish_its_waiting_draft():
    load(COURSE)
    save_draft("intro", INTRO + "Not yet.")

    load(COURSE | {"1-basics/1-intro.md": f"---\ndraft: true\n---\n{INTRO}"})
    assert lesson("intro").published is None
    load(COURSE)

    assert lesson("intro").published.source == INTRO
    assert lesson("intro").latest.source == INTRO + "Not yet."


def test_the_files_cannot_publish_a_text_that_only_the_site_has():
    draft = "---\ndraft: true\n---\n"
    load({"a.md": draft + INTRO})
    save_draft("a", f"{draft}{INTRO}\nNot ready.\n")

    load({"a.md": INTRO})

    assert (lesson("a").published, lesson("a").latest.source) == (None, f"{INTRO}\nNot ready.\n")


def test_a_lesson_that_the_outline_shows_again_has_the_very_questions_that_it_had():
    load({"a.md": TOOLS})
    before = lesson("a").published
    load({"a.md": TOOLS, "course.yml": "outline: [{lessons: [{file: a.md, unpublished: true}]}]"})
    assert lesson("a").published is None

    load({"a.md": TOOLS})

    assert (lesson("a").published, lesson("a").withdrawn) == (before, None)


def test_a_clash_over_a_setting_names_both_values():
    load(COURSE | {"course.yml": "language: de\n"})
    Course.objects.update(language="ar")
    [clash] = attempt(COURSE | {"course.yml": "language: fr\n"}).clashes
    assert "“ar” on the site, “fr” in the files" in clash.message
