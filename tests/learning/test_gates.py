"""Each rule holds on every route, also where no page offers a way to try it."""

import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from accounts.models import User
from courses.assets import store_asset
from courses.models import Completion, Course
from quizzes.dealing import Ticket
from quizzes.models import Attempt
from tests.factories import (
    client_of,
    give_role,
    lesson_source,
    make_course,
    make_lesson,
    make_user,
    publish,
    quiz,
)
from tests.learning.forms import LessonPage, text_of


def ticket_for(lesson, learner, number=1):
    return Ticket(lesson.pk, lesson.published_id, number, learner and learner.pk).sign()


def test_lesson_that_locks_again_is_closed_on_every_route(client, course):
    store_asset(course, "map.svg", b"<svg/>")
    first = make_lesson(course, "First")
    page = LessonPage(client, make_lesson(course, "Second", f"Okapi ![Map](map.svg)\n\n{quiz(1)}"))
    page.submit("Wrong 1a")
    again, visitor = page.again(), Client()
    assert client.get("/courses/demo/-/files/map.svg").status_code == 200
    assert "Okapi" in text_of(client.get("/search/?q=okapi"))
    assert "Question 1?" in text_of(client.get("/review/"))

    Course.objects.update(sequential=True)

    assert again.submit("Right 1").response.status_code == 404
    assert page.mark().response.status_code == 404
    assert client.get(f"{page.url}attempts/1/").status_code == 404
    assert client.get("/courses/demo/-/files/map.svg").status_code == 404
    assert "Okapi" not in text_of(client.get("/search/?q=okapi"))
    assert "Question 1?" not in text_of(client.get("/review/"))
    visitor.post(f"{page.url}complete/", {"state": "complete"})
    visitor.force_login(make_user("other"))
    visitor.get(first.get_absolute_url())
    assert not Completion.objects.exists()


def test_role_in_one_course_opens_no_other(client, learner, course):
    LessonPage(client, make_lesson(course, body=quiz(1))).submit("Wrong 1a")
    give_role(learner, make_course("other"), "author")
    assert "Question 1?" in text_of(client.get("/review/"))

    Course.objects.update(access="invited")

    assert client.get("/courses/demo/tools/").status_code == 404
    assert "Question 1?" not in text_of(client.get("/review/"))


@pytest.mark.parametrize("to", ["quiz/", "quiz/save/"])
def test_form_makes_no_attempt_that_the_rules_forbid(client, learner, course, to):
    limited = make_lesson(course, "Limited", quiz(1), "quiz: {attempts: 1}")
    timed = make_lesson(course, "Timed", quiz(1), "quiz: {minutes: 5}")
    plain, twin = make_lesson(course, "Plain", quiz(1)), make_lesson(course, "Twin", quiz(1))
    LessonPage(client, limited).submit("Wrong 1a")

    for who, lesson, ticket in [
        (Client(), limited, ticket_for(limited, None)),
        (client, limited, ticket_for(limited, learner, number=2)),
        (client, timed, ticket_for(timed, learner)),
        (client, plain, ticket_for(twin, learner)),
        (client_of(make_user("other")), plain, ticket_for(plain, learner)),
    ]:
        who.post(lesson.get_absolute_url() + to, {"ticket": ticket, "q0": "0", "questions": "0"})
        assert Attempt.objects.count() == 1


def test_form_is_not_graded_at_another_lessons_address(client, course):
    page = LessonPage(client, make_lesson(course, body=quiz(1)))
    page.save("Right 1")
    other = make_lesson(course, "Other", quiz(1))

    client.post(f"{other.get_absolute_url()}quiz/", page.fields("Right 1"))

    assert not Attempt.objects.submitted().exists()


def test_visitors_pass_does_not_count_once_attempts_are_limited(learner, course):
    page = LessonPage(Client(), make_lesson(course, body=quiz(1))).submit("Right 1")
    publish(page.lesson, lesson_source("Tools", quiz(1), "quiz: {attempts: 1}"))

    page.client.force_login(learner)

    assert "1 attempt left" in page.reload().text
    assert not Attempt.objects.exists()


def test_tick_from_an_expired_sign_in_goes_to_nobody_else(client, learner, course):
    page = LessonPage(client, make_lesson(course))
    form = {box["name"]: box.get("value", "") for box in page.soup.select("#p-completion input")}

    for user, ticks in [(make_user("other"), 0), (learner, 1)]:
        Session.objects.all().delete()
        page.post(form, "complete/")
        client.force_login(user)
        page.reload()
        assert Completion.objects.count() == ticks


def test_undo_leaves_other_learners_ticks(client, course):
    lesson, other = make_lesson(course), make_user("other")
    LessonPage(client_of(other), lesson).mark()

    LessonPage(client, lesson).mark().mark("incomplete")

    assert Completion.objects.get().learner == other


def test_course_without_lessons_gives_no_certificate(client, course):
    response = client.post("/courses/demo/-/certificate/", follow=True)

    assert "Complete every lesson" in text_of(response)


def test_administrator_deletes_only_those_who_asked(administrator, learner):
    assert client_of(administrator).post(f"/me/deletions/{learner.pk}/").status_code == 404
    assert User.objects.filter(pk=learner.pk).exists()
