"""A long import, which is written in many transactions and still comes in whole or not at all."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile as File
from django.db import OperationalError, transaction
from django.utils import timezone
from playwright.sync_api import expect

from authoring import importing, staging
from authoring.exporting import export_course
from authoring.models import Staging
from authoring.sync.writing import Writer
from courses.models import Asset, AssetUse, Course, Lesson, Revision, Section
from jobs.models import Job, UploadPart
from parley.periodic import clear_abandoned_imports
from quizzes.models import Question, QuestionVersion
from tests.authoring.files.folders import COURSE, TOOLS, exported, lesson, load, png, zipped
from tests.factories import client_of, quiz
from tests.jobs.faults import break_down, lose_the_database

IMPORT = "/author/demo/import/"
REWORDED = TOOLS.replace("Question", "The question") + f"\nA new ![plan](plan.png)\n\n{quiz(1, 2)}"
CHANGED = COURSE | {
    "1-basics/2-tools.md": REWORDED,
    "1-basics/plan.png": png(),
    "2-more/2-new.md": f"# New\n\n{quiz(2)}",
}


@pytest.fixture
def client(author):
    load(COURSE)
    return client_of(author)


def send(client, files, page=IMPORT):
    return client.post(page, {"file": File("course.zip", zipped(files)), "import": ""}).url


def rows():
    models = Course, Lesson, Revision, Section, Asset, AssetUse, Question, QuestionVersion
    return [list(model.objects.order_by("pk").values()) for model in models]


def test_nothing_shows_until_all_of_it_does(client, administrator, work, interrupt):
    def look():
        seen.append((exported(), question.lesson.questions.get().prompt))
        for home in "/author/", "/teach/":
            assert Staging.objects.get().course.slug not in client_of(administrator).get(home).text

    seen, before, question = [], exported(), Question.objects.get()
    interrupt(Writer, "_move_in", 1, look)
    page = send(client, CHANGED)

    assert "Waiting for its turn" in client.get(page).text
    work()

    assert seen == [(before, question.prompt)]
    assert "Imported." in client.get(page, follow=True).text
    tools = lesson("tools")
    assert (tools.published.source, tools.revisions.count()) == (REWORDED, 2)
    assert tools.published.question_versions.get(position=0).question == question
    assert [q.prompt[:12] for q in tools.questions.order_by("pk")] == [
        "The question",
        "Question 2?",
    ]
    assert "A new" in tools.sections.get().text
    assert client.get("/courses/demo/-/files/1-basics/plan.png").status_code == 200
    assert (Course.objects.count(), UploadPart.objects.count()) == (1, 0)


@pytest.mark.parametrize(("step", "nth"), [("_stage_lesson", 2), ("_move_files", 1)])
def test_an_error_leaves_no_trace(client, work, interrupt, step, nth):
    before, page = rows(), send(client, CHANGED)
    interrupt(Writer, step, nth, break_down)

    with pytest.raises(RuntimeError):
        work()

    assert rows() == before
    assert "The import stopped on an error" in client.get(page, follow=True).text


def test_a_role_that_is_removed_while_it_runs_stops_it(client, author, work, interrupt):
    before = rows()
    send(client, CHANGED)
    interrupt(Writer, "_stage_lesson", 1, author.roles.all().delete)

    work()

    assert rows() == before
    assert "no longer an author" in Job.objects.get().outcome


def test_a_new_course_is_made_once_though_its_job_runs_twice(client, work, interrupt):
    page = send(client, CHANGED, "/author/")
    interrupt(importing, "refresh_renderings", 1, lose_the_database)
    with pytest.raises(OperationalError):
        work()

    work()

    assert list(Course.objects.order_by("pk").values_list("slug", flat=True)) == ["demo", "demo-2"]
    assert "Imported." in client.get(page, follow=True).text


@pytest.mark.parametrize("cut_off", [False, True])
def test_every_lesson_follows_a_picture_that_changed(client, work, interrupt, cut_off):
    showing = COURSE | {f"{n}.md": f"# L{n}\n\n![Plan](plan.png)" for n in range(25)}
    course = load(showing | {"plan.png": png()}).course
    send(client, export_course(course).files | {"plan.png": png(width=77)})
    if cut_off:
        interrupt(importing, "refresh_renderings", 1, lose_the_database)
        with pytest.raises(OperationalError):
            work()

    work()

    assert sum('width="77"' in str(each.body) for each in Revision.objects.all()) == 25


def test_what_a_killed_import_left_is_cleared_after_a_day(client, work, interrupt, monkeypatch):
    before = rows()
    send(client, CHANGED)
    interrupt(Writer, "_move_in", 1, lose_the_database)
    monkeypatch.setattr(staging, "delete_content", lambda course: None)
    with pytest.raises(OperationalError):
        work()
    Staging.objects.update(created_at=timezone.now() - timedelta(days=2))

    clear_abandoned_imports()
    work()

    assert rows() == before


def test_an_import_that_slept_until_it_was_partly_cleared_starts_again(
    client, work, interrupt, monkeypatch
):
    def sleep_through_a_clearing():
        Asset.objects.exclude(course__staging=None).delete()
        tomorrow = timezone.now() + timedelta(days=1)
        monkeypatch.setattr("django.utils.timezone.now", lambda: tomorrow)

    send(client, CHANGED)
    interrupt(Writer, "_stage_lessons", 1, sleep_through_a_clearing)

    work()

    assert exported()["1-basics/plan.png"] == png()


def test_the_form_shows_progress_and_keeps_its_file_for_the_import(
    transactional_db, client, author, page, sign_in, live_server, work
):
    sign_in(page, author)
    page.goto(IMPORT)
    file = {"name": "course.zip", "mimeType": "application/zip", "buffer": zipped(CHANGED)}
    page.get_by_label("File").set_input_files(file)

    for button, outcome in ("Check first", "Nothing has been changed yet"), ("Import", "Imported."):
        page.get_by_role("button", name=button, exact=True).click()
        expect(page.get_by_text("Waiting for its turn")).to_be_visible()
        Job.objects.unfinished().get().report("Lessons checked", 1200, 2000)
        expect(page.get_by_text("Lessons checked: 1,200 of 2,000")).to_be_visible()
        work()
        expect(page.get_by_text(outcome)).to_be_visible()


@pytest.mark.parametrize("access", ["public", "invited"])
@pytest.mark.parametrize("moment", ["before the press", "before the work", "after the work"])
def test_an_author_who_is_removed_meanwhile_is_told_so(
    transactional_db, client, author, page, sign_in, live_server, work, access, moment
):
    Course.objects.update(access=access)
    sign_in(page, author)
    page.goto(IMPORT)
    file = {"name": "course.zip", "mimeType": "application/zip", "buffer": zipped(CHANGED)}
    page.get_by_label("File").set_input_files(file)
    if moment == "before the press":
        author.roles.all().delete()

    page.get_by_role("button", name="Import", exact=True).click()
    if moment != "before the press":
        expect(page.get_by_text("Waiting for its turn")).to_be_visible()
        with transaction.atomic():  # so that the page sees both at once
            if moment == "after the work":
                work()
            author.roles.all().delete()
            work()

    expect(page.get_by_text("You are no longer an author of")).to_be_visible()
