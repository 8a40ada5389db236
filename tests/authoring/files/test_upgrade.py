"""Import state and attachments as Parley 0.1.0 stored them."""

from importlib import import_module

import pytest
from django.apps import apps

from authoring.models import Baseline
from authoring.publishing import refresh_renderings
from courses.assets import store_asset
from courses.models import Lesson
from tests.authoring.files.folders import COURSE, ERRORS, INTRO, lesson, load, outline
from tests.factories import publish

pytestmark = pytest.mark.django_db
migration = import_module("authoring.migrations.0003_convert_baselines_and_attachments")


def as_stored_before(name, alone=()):
    row = Baseline.objects.get()
    for _, entry in row.state["lessons"]:
        entry["alone"] = entry["slug"] in alone
    row.name, row.sender = name, ""
    row.save()
    migration.convert_baselines(apps, None)


def test_a_lesson_that_came_as_one_file_still_outlasts_the_folder_and_can_follow_it():
    load(COURSE | {"extra.md": "# Extra\n"})
    as_stored_before(Baseline.PLAIN, alone=["extra"])

    assert load(COURSE).changes == []
    assert load(COURSE | {"extra.md": "# Extra\n\nMore.\n"}).changes == ["Updated lesson extra.md"]


def test_a_folder_with_its_mark_in_course_yml_merges_against_that_export():
    load(COURSE)
    as_stored_before("0123456789ab")
    files = COURSE | {"course.yml": COURSE["course.yml"] + "exported: 0123456789ab\n"}
    publish(lesson("errors"), ERRORS + "Alpha")

    load(files | {"1-basics/1-intro.md": INTRO + "Beta"})

    assert outline() == [("Basics", ["intro", "tools"]), ("More", ["errors"])]
    assert lesson("intro").published.source == INTRO + "Beta"
    assert lesson("errors").published.source == ERRORS + "Alpha"


def test_a_copy_from_before_the_upgrade_asks_before_it_undoes_an_import():
    load(COURSE)
    load(COURSE | {"2-more/1-errors.md": ERRORS + "Alpha"})
    Baseline.objects.update(sender="", former={}, provenance={})

    import_module("authoring.migrations.0007_provenance").note_replaced_texts(apps, None)

    assert load(COURSE).losses == ["Undo earlier edits to 2-more/1-errors.md"]


def test_what_could_be_a_bank_is_detached_and_stays_served_only_if_linked(client):
    course = load({"a.md": INTRO}, access="public").course
    paths = ["bank.csv", "named.csv", "linked.csv", "plan.pdf", "gift.md"]
    for path in paths:
        store_asset(course, path, b"Sky? {=Blue ~Red}" if path == "gift.md" else b"1,2")
    Lesson.objects.update(attachments=paths)
    publish(lesson("a"), INTRO + "Not named.csv, but [this](linked.csv).")

    migration.detach_possible_banks(apps, None)
    refresh_renderings()

    served = [p for p in paths if client.get(f"/courses/demo/-/files/{p}").status_code == 200]
    assert (served, lesson("a").attachments) == (["linked.csv", "plan.pdf"], ["plan.pdf"])
    assert course.assets.count() == 5
