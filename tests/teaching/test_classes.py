from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from courses.models import CourseClass, Role
from tests.factories import client_of, give_role, make_lesson, make_user, quiz
from tests.teaching.school import enrol, figures, score, soup_of, table


def page_of(course_class, action=""):
    return f"/teach/demo/classes/{course_class.pk}/{action}"


def join_link(client, course_class):
    box = soup_of(client.get(page_of(course_class))).select_one("[aria-label='Join link']")
    return box and box["value"]


def test_a_join_link_admits_to_an_invited_course_until_it_is_revoked(course, teach, learner):
    course.access = "invited"
    course.save()
    teach.post("/teach/demo/classes/", {"name": "Spring"})
    spring, browser = CourseClass.objects.get(), client_of(learner)
    link = join_link(teach, spring)

    assert "will see your progress" in browser.get(link).text
    assert browser.get(course.get_absolute_url()).status_code == 404
    assert browser.post(link, follow=True).status_code == 200
    browser.post(link)
    assert learner.roles.get().course_class == spring

    teach.post(page_of(spring, "join-link/"), {"revoke": ""})
    assert join_link(teach, spring) is None
    teach.post(page_of(spring, "join-link/"))
    assert join_link(teach, spring) not in (None, link)
    assert client_of(make_user("late")).post(link).status_code == 404
    assert spring.roles.count() == 1


def test_staff_who_try_a_join_link_do_not_become_learners(red, teach):
    assert "cannot join it as a learner" in teach.post("/teach/~join/redtoken/").text
    assert not red.roles.exists()


def test_joining_a_second_class_warns_and_moves(red, blue):
    browser = client_of(enrol(blue, "ann"))

    assert "You will leave Blue" in browser.get("/teach/~join/redtoken/").text
    browser.post("/teach/~join/redtoken/")

    assert Role.objects.get().course_class == red


def test_the_page_says_when_its_links_work_only_on_this_computer(red, teach, settings):
    assert "only on this computer" in teach.get(page_of(red), HTTP_HOST="localhost:8000").text

    settings.PARLEY_URL = "http://learn.example.org"

    assert "only on this computer" not in teach.get(page_of(red), HTTP_HOST="localhost:8000").text
    assert join_link(teach, red) == "http://learn.example.org/teach/~join/redtoken/"


@pytest.mark.parametrize(
    ("name", "message"),
    [("Red", "already has a class"), ("simulated class", "kept for simulated"), (" ", "required")],
)
def test_a_class_needs_a_name_of_its_own(red, blue, teach, name, message):
    assert message in teach.post("/teach/demo/classes/", {"name": name}).text
    assert message in teach.post(page_of(blue, "rename/"), {"name": name}).text
    assert [each.name for each in CourseClass.objects.all()] == ["Blue", "Red"]


def test_learners_are_moved_and_removed_and_keep_their_work(course, red, blue, teach):
    ann, bo = enrol(red, "ann"), enrol(red, "bo")
    score(bo, make_lesson(course, body=quiz(1)), 1)
    assert "learners first" in teach.post(page_of(red, "delete/"), follow=True).text

    teach.post(page_of(red, "members/"), {"learner": ann.pk, "to": blue.pk})
    teach.post(page_of(red, "members/"), {"learner": [ann.pk, bo.pk, "x"], "remove": ""})
    teach.post(page_of(red, "delete/"))

    assert (ann.roles.get().course_class, bo.roles.count(), bo.attempts.count()) == (blue, 0, 1)
    assert list(course.classes.all()) == [blue]


def test_a_class_instructor_moves_learners_only_between_their_own_classes(course, red, blue, tutor):
    ann, client = enrol(red, "ann"), client_of(tutor)
    move = page_of(red, "members/"), {"learner": [ann.pk, tutor.pk], "to": blue.pk}

    assert client.post(*move).status_code == 404
    give_role(tutor, course, "instructor", blue)
    client.post(*move)

    assert ann.roles.get().course_class == blue


def test_due_dates_are_set_shown_to_learners_and_cleared(course, red, tutor):
    field, client = f"due{make_lesson(course).module_id}", client_of(tutor)
    address = page_of(red, "due-dates/")

    client.post(address, {field: "2031-03-01"})
    assert "1 Mar" in client_of(enrol(red, "ann")).get(course.get_absolute_url()).text
    assert "year-month-day" in client.post(address, {field: "01/02/2031"}).text
    assert red.due_dates.get().date == date(2031, 3, 1)

    client.post(address, {field: ""})
    assert not red.due_dates.exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Zoë,zoe@example.org".encode("cp1252"), "list.csv is not UTF-8"),
        (b"a" * 1_000_001, "larger than 1 MB"),
        (b"ada@example.org\nzoe@", "Line 2"),
    ],
    ids=["encoding", "size", "address"],
)
def test_a_faulty_roster_invites_nobody(red, teach, content, message):
    upload = SimpleUploadedFile("list.csv", content)

    assert message in teach.post(page_of(red, "roster/"), {"file": upload}).text
    assert not red.invitations.exists()


def test_a_learner_who_joins_the_staff_leaves_every_count(course, red, teach):
    make_lesson(course)
    enrol(red, "ann")
    give_role(enrol(red, "assistant"), course, "author")

    assert figures(soup_of(teach.get(f"/teach/demo/?class={red.pk}")))["Learners"] == "1"
    assert table(soup_of(teach.get("/teach/demo/classes/")), "main")[0][:2] == ["Red", "1"]
    assert "Learners (1)" in teach.get(f"/teach/demo/classes/{red.pk}/").text
