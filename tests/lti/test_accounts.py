"""Whose account a launch opens, and what becomes of its records."""

from accounts.email_ownership import hand_over
from accounts.models import User
from authoring.deleting import delete_course
from lti.models import Column, Identity, Link, Member, Score
from tests.factories import PASSWORD, client_of, make_lesson, quiz
from tests.learning.forms import LessonPage, text_of
from tests.lti.steps import account_of, enrol, launch, path_of, roles_in, sync
from tests.teaching.school import complete, score, soup_of


def connect(client, user, password=PASSWORD):
    return client.post("/lti/connect/", {"email": user.email, "password": password}, follow=True)


def test_an_address_links_no_account(lms, link, learner):
    asked = launch(lms, "ada", link, email_address=learner.email.upper(), full_name="Ada L")
    assert "password is wrong" in text_of(connect(asked.client, learner, "guess"))

    assert soup_of(asked).find("a", string="Go on without it")["href"] == "/courses/demo/tools/"
    assert account_of("ada") != learner
    assert account_of("ada").name == "Ada L"
    assert path_of(launch(lms, "ada", link, email_address=learner.email)) == "/courses/demo/tools/"


def test_connecting_leaves_one_account_with_all_the_work(lms, link, course, lesson, learner):
    second = make_lesson(course, "Roots", quiz(1))
    score(learner, lesson, 1, 1)
    complete(learner, lesson)
    page = enrol(lms, "ada", link)
    assert "Connect an account" in page.text
    made = account_of("ada")
    score(made, lesson, 1, 0)
    score(made, second, 1)
    complete(made, lesson, second)
    sync()

    assert "is connected" in text_of(connect(page.client, learner))
    sync()

    assert account_of("ada") == learner
    assert not User.objects.filter(pk=made.pk).exists()
    assert (learner.attempts.count(), learner.standings.get().completed) == (3, 2)
    assert roles_in()["ada"] == "learner"
    assert lms.gradebook() == {"Tools": {"ada": 100}}


def test_an_account_that_is_turned_off_cannot_be_connected(lms, link, learner):
    User.objects.filter(pk=learner.pk).update(is_active=False)

    connect(launch(lms, "ada", link).client, learner)

    assert account_of("ada") != learner


def test_connecting_leads_to_no_other_site(lms, link, learner):
    client = launch(lms, "ada", link).client
    proof = {"email": learner.email, "password": PASSWORD}

    assert client.post("/lti/connect/?next=//other.example/", proof)["Location"] == "/"


def test_connecting_waits_for_a_quiz_that_is_under_way(lms, link, lesson, learner):
    LessonPage(client_of(learner), lesson).submit("Right 1")
    learner.attempts.update(submitted_at=None)
    client = launch(lms, "ada", link).client
    score(account_of("ada"), lesson, 1, 0)

    assert "Submit it there first" in text_of(connect(client, learner))
    assert account_of("ada").attempts.count() == learner.attempts.count() == 1


def test_two_people_cannot_share_an_account_nor_one_have_two(lms, link, learner, instructor):
    ada = launch(lms, "ada", link).client
    connect(ada, learner)

    assert "someone else" in text_of(connect(launch(lms, "bob", link).client, learner))
    assert "already connected" in text_of(connect(ada, instructor))


def test_a_new_password_must_be_given_once_before_a_launch_works(lms, link, learner):
    connect(launch(lms, "ada", link).client, learner)
    hand_over(learner, "the owner's password")

    asked = launch(lms, "ada", link)
    assert "password has changed" in text_of(asked)
    assert "_auth_user_id" not in asked.client.session
    landed = asked.client.post(
        asked.redirect_chain[-1][0],
        {"email": learner.email, "password": "the owner's password"},
        follow=True,
    )

    assert path_of(landed) == path_of(launch(lms, "ada", link)) == "/courses/demo/tools/"


def test_a_launched_learner_downloads_their_data_and_is_deleted(lms, link, lesson, administrator):
    client = enrol(lms, "ada", link).client
    ada = account_of("ada")
    score(ada, lesson, 1, 0)
    sync()

    data = client.get("/me/data.json").json()
    assert [row["subject"] for row in data["lms_sign_ins"]] == ["ada"]
    assert [row["kind"] for row in data["lms_courses"]] == ["learner"]
    assert [row["percent"] for row in data["grades_sent"]] == [50]

    client.post("/me/delete/", {"email": ada.email})
    client_of(administrator).post(f"/me/deletions/{ada.pk}/")
    assert [each.subject for each in Identity.objects.all()] == ["tess"]
    assert (Member.objects.count(), Score.objects.count()) == (1, 0)


def test_deleting_a_course_deletes_its_links(lms, link, course, lesson):
    enrol(lms, "ada", link)
    score(account_of("ada"), lesson, 1, 0)
    sync()

    delete_course(course, lambda *_: None)

    assert not any(model.objects.exists() for model in (Link, Member, Column, Score))
    assert "no longer open" in text_of(launch(lms, "ada", link))
