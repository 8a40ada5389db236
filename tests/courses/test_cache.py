"""Whatever changes a course, the next page is what a process with an empty cache would send."""

import re
from contextlib import suppress
from traceback import walk_stack

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection, transaction

from accounts.models import User
from authoring import publishing
from authoring.deleting import delete_course
from courses import cache
from courses.models import Content, Course, CourseClass, Lesson, Module, Revision
from courses.published import live_lesson, live_lessons
from quizzes.models import QuestionVersion
from tests.authoring.editor.tab import Page, Tab, take_quiz, url_of
from tests.authoring.files.folders import COURSE, TOOLS, lesson, load, without
from tests.factories import client_of, give_role, make_user, publish

PAGES = ["", "intro/", "tools/", "errors/"]
TOOLS_FILE = "1-basics/2-tools.md"
OF_THE_MOMENT = r'name="(csrfmiddlewaretoken|ticket)" value="[^"]*"|data-now="\d+"'


@pytest.fixture
def course(db):
    return load(COURSE).course


def fresh():
    return Course.objects.get(slug="demo")


def pages(client):
    responses = [client.get(f"/courses/demo/{page}") for page in PAGES]
    return [(each.status_code, re.sub(OF_THE_MOMENT, "", each.text)) for each in responses]


def assert_shows_at_once(client, change):
    before = pages(client)
    change()
    after = pages(client)
    cache._kept.clear()
    assert after == pages(client)
    assert after != before


def details(author, **typed):
    Page(author, url_of("details", lesson("tools"))).send(**typed)


def module(author, **typed):
    Page(author, f"/author/demo/modules/{lesson('tools').module_id}/").send(**typed)


def settings_page(author, **typed):
    Page(author, "/author/demo/settings/").send(**typed)


def move(author, label):
    client = client_of(author)
    outline = client.get("/author/demo/").text
    place = re.search(rf'value="([^"]*)" aria-label="{label}"', outline)[1]
    client.post("/author/demo/order/", {"place": place})


ACTIONS = {
    "publish": lambda a: Tab(a, lesson("tools")).press("publish", TOOLS + "\nMore.\n"),
    "retitle": lambda a: details(a, title="Calls"),
    "new address": lambda a: details(a, slug="calls"),
    "other module": lambda a: details(a, module=lesson("errors").module_id),
    "unpublish": lambda a: details(a, state="unpublish"),
    "archive": lambda a: details(a, state="archive"),
    "move a lesson": lambda a: move(a, "Move Tools up"),
    "move a module": lambda a: move(a, 'Move [^"]*More[^"]* up'),
    "retitle a module": lambda a: module(a, title="Start"),
    "unpublish a module": lambda a: module(a, state="unpublish"),
    "archive a module": lambda a: module(a, state="archive"),
    "pass mark": lambda a: settings_page(a, pass_mark=40),
    "lessons in turn": lambda a: settings_page(a, sequential="on"),
    "by invitation": lambda a: settings_page(a, access="invited"),
    "archive the course": lambda a: settings_page(a, state="archive"),
    "delete the course": lambda a: delete_course(fresh(), lambda *progress: None),
    "import a question": lambda a: load(COURSE | {TOOLS_FILE: TOOLS.replace("1?", "one?")}),
    "import a removal": lambda a: load(without(COURSE, TOOLS_FILE)),
    "import a lesson": lambda a: load(COURSE | {"2-more/2-new.md": "# New\n\nText.\n"}),
}


@pytest.mark.parametrize("action", ACTIONS)
def test_a_staff_action_shows_at_once(author, learner, action):
    assert_shows_at_once(client_of(learner), lambda: ACTIONS[action](author))


@pytest.mark.parametrize("page", [details, module])
@pytest.mark.parametrize(("hide", "show"), [("unpublish", "publish"), ("archive", "restore")])
def test_what_is_brought_back_shows_at_once(author, learner, page, hide, show):
    page(author, state=hide)
    assert_shows_at_once(client_of(learner), lambda: page(author, state=show))


def test_a_new_renderer_shows_at_once(course, learner, monkeypatch):
    def upgrade(parse=publishing.parse_lesson):
        monkeypatch.setattr(publishing, "RENDERER_VERSION", publishing.RENDERER_VERSION + 1)
        monkeypatch.setattr(
            publishing, "parse_lesson", lambda text, *rest: parse(f"{text}\n\nAnew.\n", *rest)
        )
        publishing.refresh_renderings()

    assert_shows_at_once(client_of(learner), upgrade)


@pytest.mark.django_db(transaction=True)
def test_a_restored_backup_shows_at_once_and_so_does_what_follows(course, learner, tmp_path):
    def restore():
        call_command("flush", interactive=False)
        call_command("restore", tmp_path / "backup.zip")

    client = client_of(learner)
    call_command("backup", tmp_path / "backup.zip")
    publish(lesson("tools"), "# Tools\n\nLost.\n")
    assert_shows_at_once(client, restore)
    # The ids that the lost revision had are given out again.
    assert_shows_at_once(client, lambda: publish(lesson("tools"), "# Tools\n\nWritten again.\n"))


def again(row):
    row.pk = None
    return row


WRITES = {
    "save": lambda rows: rows.last().save(),
    "save one field": lambda rows: rows.last().save(update_fields=["position"]),
    "update": lambda rows: rows.update(position=7),
    "bulk_update": lambda rows: rows.bulk_update([rows.last()], ["position"]),
    "bulk_create": lambda rows: rows.bulk_create([again(rows.last())], ignore_conflicts=True),
    "delete": lambda rows: rows.delete(),
    "delete one": lambda rows: rows.last().delete(),
}


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("model", [Module, Lesson, QuestionVersion])
def test_every_way_of_writing_renews_the_version_of_that_course_alone(course, model, write):
    other = load(COURSE, "other").course.pk
    course.modules.create(position=9)
    own = model.objects.filter(**{model.course_lookup: course.pk})
    before = dict(Course.objects.values_list("pk", "version"))

    WRITES[write](own.filter(pk=own.last().pk))

    assert fresh().version != before[course.pk]
    assert Course.objects.get(pk=other).version == before[other]


def test_a_course_saved_from_an_old_copy_does_not_bring_its_version_back(course):
    old = fresh()
    version = old.version
    Revision.objects.update(topic="New")
    old.save()
    assert fresh().version != version


def test_what_was_read_in_a_transaction_that_failed_is_never_shown(course):
    with suppress(ZeroDivisionError), transaction.atomic():
        Lesson.objects.update(title="Never")
        assert "Never" in str(live_lessons(fresh()))
        raise ZeroDivisionError
    Lesson.objects.update(position=0)
    assert "Never" not in str(live_lessons(fresh()))


def test_what_was_read_after_a_change_is_not_kept_under_the_version_before(course):
    old = fresh()
    with suppress(ZeroDivisionError), transaction.atomic():
        Lesson.objects.update(title="Never")
        live_lessons(old)
        raise ZeroDivisionError
    assert "Never" not in str(live_lessons(fresh()))


def test_content_is_read_once_and_only_from_tables_that_renew_the_version(course):
    def note(execute, sql, *rest):
        if any(frame.f_code.co_filename == cache.__file__ for frame, _ in walk_stack(None)):
            tables.update(re.findall(r'(?:FROM|JOIN) "(\w+)"', sql))
        return execute(sql, *rest)

    def learn():
        take_quiz(make_user(f"reader{User.objects.count()}"), lesson("tools"))
        client = client_of(User.objects.latest("id"))
        pages(client)
        assert client.get("/review/").status_code == 200

    Course.objects.update(topics={"Basics": 1})
    tables = set()
    with connection.execute_wrapper(note):
        learn()
        covered = [model for model in apps.get_models() if issubclass(model, Content | Course)]
        covered += [User, CourseClass]  # only for `simulated`, which never changes
        assert tables == {model._meta.db_table for model in covered}
        tables.clear()
        learn()
    assert not tables


def test_rights_are_not_cached(course, learner):
    Course.objects.update(access="invited")
    give_role(learner, course, "learner", course.classes.create(name="A"))
    client, outsider = client_of(learner), client_of(make_user("outsider"))
    assert {status for status, _ in pages(client)} == {200}
    assert {status for status, _ in pages(outsider)} == {404}
    learner.roles.all().delete()
    assert {status for status, _ in pages(client)} == {404}


def test_a_request_cannot_change_what_the_next_one_reads(course):
    live_lesson(fresh(), slug="tools").published.headings.append("Mine")
    live_lesson(fresh(), slug="tools").published.headings.append("Mine")
    assert live_lesson(fresh(), slug="tools").published.headings == []


def test_the_cache_has_a_bound(course):
    reads = []

    @cache.per_version
    def read(course, number, size=2**20):
        reads.append(number)
        return bytes(size)

    course.refresh_from_db()
    last = cache.MAX_BYTES // 2**20
    for number in [*range(last + 1), last, 0]:
        read(course, number)
    assert reads == [*range(last + 1), 0]
    assert len(read(course, 0, size=2 * cache.MAX_BYTES)) == 2 * cache.MAX_BYTES
