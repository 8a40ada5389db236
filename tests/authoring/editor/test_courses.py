import pytest
from django.test import Client
from django.urls import reverse

from authoring import urls
from courses.models import Course, Lesson
from tests.authoring.editor.tab import hidden_fields, url_of, words
from tests.factories import client_of, give_role, make_course, make_lesson, make_user

SETTINGS = "/author/demo/settings/"
VALID = {"title": "Demo", "access": "public", "pass_mark": "70"}


@pytest.mark.parametrize("who", ["author", "administrator"])
def test_whoever_creates_a_course_writes_and_teaches_it(request, course, who):
    user = request.getfixturevalue(who)

    response = client_of(user).post("/author/", {"title": "Demo", "access": "invited"})

    assert response.url == "/author/demo-2/"
    roles = user.roles.filter(course__slug="demo-2").values_list("kind", flat=True)
    assert set(roles) == {"author", "instructor"}


def test_a_taken_address_is_refused(client):
    response = client.post("/author/", {"title": "New", "slug": "DEMO", "access": "public"})

    assert "Another course has this address" in words(response)


@pytest.mark.parametrize("who", ["learner", "instructor"])
def test_others_cannot_create_a_course(request, course, who):
    response = client_of(request.getfixturevalue(who)).post("/author/", VALID)

    assert response.status_code == 403
    assert Course.objects.count() == 1


def test_an_author_sees_only_their_own_courses(client):
    make_course("elsewhere")

    page = client.get("/author/").text

    assert "Demo" in page
    assert "Elsewhere" not in page


def test_settings_are_saved(client, course):
    changes = {"description": "All *about* it.", "topics": "A: b: 16\r\n\r\nSecurity : 2.5%"}

    client.post(SETTINGS, VALID | changes | {"sequential": "on", "pass_mark": "66.5"})

    course.refresh_from_db()
    assert (course.sequential, course.pass_mark) == (True, 66.5)
    assert course.topics == {"A: b": 16, "Security": 2.5}
    assert "<em>about</em>" in client.get(course.get_absolute_url()).text
    assert "A: b: 16\nSecurity: 2.5" in client.get(SETTINGS).text


@pytest.mark.parametrize(
    ("field", "value", "told"),
    [
        ("topics", "A: 1\nB", "Line 2: Give a topic"),
        ("topics", "A: 1\na: 2", "Line 2: “a” is given twice"),
        ("pass_mark", "101", "less than or equal to 100"),
        ("description", "<quiz>\nQ?\n- [x] A\n- [ ] B\n</quiz>", "cannot hold questions"),
    ],
)
def test_bad_settings_are_refused_with_their_cause(client, field, value, told):
    assert told in words(client.post(SETTINGS, VALID | {"title": "New", field: value}))
    assert Course.objects.get().title == "Demo"


def test_a_newer_description_is_not_silently_replaced(client):
    opened = VALID | hidden_fields(client.get(SETTINGS).text)
    client.post(SETTINGS, opened | {"description": "Alpha"})

    stopped = client.post(SETTINGS, opened | {"description": "Beta"})
    assert "is now “Alpha”" in words(stopped)
    client.post(SETTINGS, VALID | hidden_fields(stopped.text) | {"description": "Beta"})

    assert Course.objects.get().description == "Beta"


def test_a_page_left_open_does_not_reopen_a_course_that_was_closed(client):
    opened = VALID | hidden_fields(client.get(SETTINGS).text)
    client.post(SETTINGS, opened | {"access": "invited"})

    client.post(SETTINGS, opened | {"pass_mark": "80"})

    assert Course.objects.values_list("access", "pass_mark").get() == ("invited", 80)


def every_page(lesson):
    ids = {"module": [lesson.module_id], "revision": [lesson.latest_id]}
    for page in urls.lesson_pages:
        yield url_of(page.name, lesson, *ids.get(page.name, []))
    for page in urls.course_pages[:-1]:
        yield reverse(f"authoring:{page.name}", args=["demo", *ids.get(page.name, [])])


@pytest.mark.parametrize(
    ("who", "access", "status"),
    [
        ("visitor", "public", 302),
        ("learner", "public", 403),
        ("instructor", "invited", 403),
        ("other author", "public", 403),
        ("other author", "invited", 404),
    ],
)
def test_only_a_courses_authors_reach_its_pages(request, lesson, who, access, status):
    Course.objects.update(access=access)
    if who == "other author":
        client = client_of(give_role(make_user("other"), make_course("other"), "author"))
    else:
        client = Client() if who == "visitor" else client_of(request.getfixturevalue(who))

    also_for_instructors = {"/author/demo/copy/"} if who == "instructor" else set()
    for url in set(every_page(lesson)) - also_for_instructors:
        answers = {client.get(url).status_code, client.post(url, {"state": "archive"}).status_code}
        assert answers - {405} == {status}, url
    assert Lesson.objects.live().exists()


def test_another_courses_rows_are_out_of_reach(client, lesson):
    foreign = make_lesson(make_course("other"), "Foreign", "ZEBRA")

    assert client.get(url_of("revision", lesson, foreign.latest_id)).status_code == 404
    assert client.get(f"/author/demo/modules/{foreign.module_id}/").status_code == 404
    for place in f"{foreign.pk}:{lesson.module_id}:", f"{lesson.pk}:{foreign.module_id}:":
        client.post("/author/demo/order/", {"place": place})
    assert [row.module.course for row in Lesson.objects.order_by("id")] == [
        lesson.course,
        foreign.course,
    ]
