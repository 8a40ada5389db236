import pytest

from courses.models import CourseClass, Role
from tests.factories import client_of, give_role, make_lesson, make_user, quiz
from tests.teaching.school import (
    confirm,
    enrol,
    figures,
    invite,
    links_on,
    press,
    score,
    soup_of,
    table,
)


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
    ticked = {"learner": [ann.pk, bo.pk, "x"], "remove": ""}
    confirm(teach, teach.post(page_of(red, "members/"), ticked))
    confirm(teach, teach.get(page_of(red, "delete/")))

    assert (ann.roles.get().course_class, bo.roles.count(), bo.attempts.count()) == (blue, 0, 1)
    assert list(course.classes.all()) == [blue]


def test_a_class_instructor_moves_learners_only_between_their_own_classes(course, red, blue, tutor):
    ann, client = enrol(red, "ann"), client_of(tutor)
    move = page_of(red, "members/"), {"learner": [ann.pk, tutor.pk], "to": blue.pk}

    assert client.post(*move).status_code == 404
    give_role(tutor, course, "instructor", blue)
    client.post(*move)

    assert ann.roles.get().course_class == blue


def test_a_stale_page_undoes_no_new_name_and_revokes_no_newer_link(red, teach):
    stale = teach.get(page_of(red))
    teach.post(page_of(red, "rename/"), {"name": "Crimson"})
    press(teach, press(teach, stale, "Revoke the link"), "Make a join link")

    press(teach, stale, "Rename")
    assert "this is now “Crimson”" in press(teach, stale, "Rename", name="Rose").text
    assert "a newer one" in press(teach, stale, "Revoke the link").text

    assert CourseClass.objects.get().name == "Crimson"
    assert join_link(teach, red)


def test_deleting_a_class_asks_first_and_again_if_more_would_go(red, teach, tutor):
    question = teach.post(page_of(red, "delete/"))
    assert "Tutor will no longer teach it" in question.text
    invite(client_of(tutor), red)

    again = confirm(teach, question)

    assert "1 open invitation" in again.text
    assert red.invitations.exists()
    assert "Red is deleted" in confirm(teach, again).text
    assert not CourseClass.objects.exists()


def ask_to_remove(client, course_class, *learners):
    ticked = {"learner": [learner.pk for learner in learners], "remove": ""}
    return client.post(page_of(course_class, "members/"), ticked)


def test_a_learner_is_removed_on_confirmation_and_put_back_as_they_were(red, teach):
    ann = enrol(red, "ann")
    ann.roles.update(student_id="007")
    place = list(ann.roles.values("course_class", "student_id", "created_at"))
    question = ask_to_remove(teach, red, ann)
    assert ann.roles.exists()

    page = confirm(teach, question)
    assert not ann.roles.exists()

    assert "Ann is back in Red" in press(teach, page, "Put back Ann").text
    assert list(ann.roles.values("course_class", "student_id", "created_at")) == place
    assert "Nothing is done yet" in confirm(teach, question).text
    assert ann.roles.exists()


def test_a_removed_learner_gets_in_by_no_link_that_was_out(red, blue, teach):
    own, other = links_on(invite(teach, red, "Ann,ann@example.com\nOther,ann@school.example"))
    [elsewhere] = links_on(invite(teach, blue, "ann@example.com"))
    teach.post(page_of(blue, "join-link/"))
    ann = enrol(red, "ann")

    confirm(teach, ask_to_remove(teach, red, ann))

    links = own, elsewhere, other, join_link(teach, red), join_link(teach, blue)
    assert [client_of(ann).post(link).status_code for link in links] == [404, 404, 403, 403, 403]
    assert not ann.roles.exists()
    assert not links_on(invite(teach, red, "ann@example.com"))


def test_a_removed_learner_joins_a_later_class_and_is_then_not_pulled_back(course, red, teach):
    ann = enrol(red, "ann")
    ann.roles.update(student_id="007")
    stale = confirm(teach, ask_to_remove(teach, red, ann))
    teach.post("/teach/demo/classes/", {"name": "Autumn"})
    autumn = course.classes.get(name="Autumn")

    client_of(ann).post(join_link(teach, autumn))

    assert "joined another class" in press(teach, stale, "Put back Ann").text
    assert ann.roles.values_list("course_class", "student_id").get() == (autumn.pk, "007")


def test_a_class_instructor_puts_back_nobody_of_another_class(red, blue, teach, tutor):
    confirm(teach, ask_to_remove(teach, blue, enrol(blue, "ann")))

    client_of(tutor).post(page_of(red, "members/"), {"put_back": blue.removals.get().pk})

    assert not blue.roles.exists()


def test_a_learner_who_joins_the_staff_leaves_every_count(course, red, teach):
    make_lesson(course)
    enrol(red, "ann")
    give_role(enrol(red, "assistant"), course, "author")

    assert figures(soup_of(teach.get(f"/teach/demo/?class={red.pk}")))["Learners"] == "1"
    assert table(soup_of(teach.get("/teach/demo/classes/")), "main")[0][:2] == ["Red", "1"]
    assert "Learners (1)" in teach.get(f"/teach/demo/classes/{red.pk}/").text
