import pytest
from django.test import Client

from authoring.publishing import describe_course, read_source
from courses.assets import store_asset
from courses.models import Lesson, Module
from tests.factories import client_of, give_role, make_lesson, make_user
from tests.learning.forms import LessonPage, text_of

PAGES = ["/courses/demo/", "/courses/demo/tools/", "/courses/demo/-/files/flow.svg"]


@pytest.fixture
def lesson(course):
    for path in ("flow.svg", "unused.svg", "notes.html"):
        store_asset(course, path, b"<svg/>")
    return make_lesson(course, body="Okapi ![Flow](flow.svg) [Notes](notes.html) [On](later.md#a)")


@pytest.mark.parametrize(
    ("access", "visitor", "stranger"),
    [("public", 200, 200), ("signed-in", 302, 200), ("invited", 302, 404)],
)
def test_access_holds_for_pages_images_catalogue_and_search(
    client, course, lesson, access, visitor, stranger
):
    course.access = access
    course.save()
    member = give_role(make_user("member"), course, "learner", course.classes.create(name="A"))

    for who, status in [(Client(), visitor), (client, stranger), (client_of(member), 200)]:
        assert [who.get(url).status_code for url in PAGES] == [status] * 3
        assert ("Demo" in text_of(who.get("/"))) == (status == 200)
        assert ("Okapi" in text_of(who.get("/search/?q=okapi"))) == (status == 200)


@pytest.mark.parametrize(
    ("model", "change"),
    [
        (Lesson, {"published": None}),
        (Lesson, {"archived": True}),
        (Module, {"unpublished": True}),
        (Module, {"archived": True}),
    ],
)
def test_lesson_that_is_not_live_is_hidden_with_its_images(client, author, lesson, model, change):
    model.objects.update(**change)

    assert [client.get(url).status_code for url in PAGES] == [200, 404, 404]
    assert "Tools" not in text_of(client.get(PAGES[0])) + text_of(client.get("/search/?q=okapi"))
    assert [client_of(author).get(url).status_code for url in PAGES] == [200, 302, 200]


def test_assets_can_run_no_script(client, lesson):
    image, page = (client.get(f"/courses/demo/-/files/{n}") for n in ("flow.svg", "notes.html"))

    assert image["Content-Type"] == "image/svg+xml"
    assert {"sandbox", "default-src 'none'"} <= set(image["Content-Security-Policy"].split("; "))
    assert page["Content-Disposition"].startswith("attachment")
    assert client.get(PAGES[2], headers={"If-None-Match": image["ETag"]}).status_code == 304


@pytest.mark.parametrize("path", ["unused.svg", "tools.md/x", "nothing.png"])
def test_files_that_no_lesson_uses_are_not_served(client, lesson, path):
    assert client.get(f"/courses/demo/-/files/{path}").status_code == 404


def test_link_works_once_its_lesson_arrives(client, course, lesson):
    href = LessonPage(client, lesson).soup.find("a", string="On")["href"]
    assert href.endswith("#a")

    later = make_lesson(course, "Later")

    assert client.get(href).url == later.get_absolute_url()


def test_old_address_redirects(client, lesson):
    lesson.old_addresses.create(slug="before")

    assert client.get("/courses/demo/before/").url == "/courses/demo/tools/"


def test_only_authors_are_offered_the_editor(client, author, instructor, administrator, lesson):
    def offered(who):
        return bool(LessonPage(who, lesson).soup.find("a", string="Edit"))

    assert [offered(client_of(user)) for user in (author, administrator)] == [True, True]
    assert [offered(who) for who in (client, client_of(instructor), Client())] == [False] * 3


def test_learners_see_their_own_class_due_dates(client, learner, course, lesson):
    own, other = course.classes.create(name="A"), course.classes.create(name="B")
    give_role(learner, course, "learner", own)
    course.windows.create(course_class=own, module=lesson.module, ends_at="2020-03-01T12:00Z")
    course.windows.create(course_class=other, module=lesson.module, ends_at="2020-04-01T12:00Z")

    page = text_of(client.get(PAGES[0]))

    assert "Overdue: was due Sun 1 Mar 2020, 12:00 UTC" in page
    assert "Apr" not in page


@pytest.mark.parametrize("page", ["", "quiz/", "complete/", "attempts/1/"])
def test_visitor_cannot_tell_which_lessons_a_private_course_has(course, lesson, page):
    course.access = "invited"
    course.save()

    for slug in ("tools", "absent"):
        assert Client().get(f"/courses/demo/{slug}/{page}").status_code == 302


def test_course_page_opens_with_the_descriptions_first_paragraph(client, course):
    source = "# Demo\n\nWhat it is for.\n\nWho wrote it."
    describe_course(course, source, read_source(source, "README.md"))

    page = text_of(client.get(PAGES[0]))

    assert "Demo What it is for." in page
    assert "About this course Who wrote it." in page
