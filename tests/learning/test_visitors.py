import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from courses.models import Completion
from quizzes.attempts import forget_visitors
from quizzes.models import Attempt
from tests.factories import (
    PASSWORD,
    client_of,
    lesson_source,
    make_lesson,
    make_user,
    publish,
    quiz,
)
from tests.harness.visitor import read_form
from tests.learning.forms import LessonPage


def go_through_form(page, email):
    """Fill in the sign-in or sign-up form that `page` was sent to."""
    url = page.response.redirect_chain[-1][0]
    fields = {"login": email, "email": email, "password": PASSWORD, "password1": PASSWORD}
    response = page.client.post(url, fields | {"name": "New"}, follow=True)
    assert response.redirect_chain[-1][0] == page.url
    return LessonPage(page.client, page.lesson, response=response)


def test_reading_as_a_visitor_makes_no_session(course):
    before = Session.objects.count()

    assert "Question 1?" in LessonPage(Client(), make_lesson(course, body=quiz(1))).text
    assert Session.objects.count() == before


def test_visitor_signs_up_and_keeps_results_and_tick(course):
    page = LessonPage(Client(), make_lesson(course, body=quiz(1), front="require: quiz"))
    page.submit("Wrong 1a").again().submit("Right 1")
    assert LessonPage(Client(), page.lesson).result == ""

    back = go_through_form(page.mark(), "new@example.com")

    assert back.result.startswith("1 of 1")
    assert "Mark as not complete" in back.text
    attempts = Attempt.objects.filter(learner__email="new@example.com").order_by("number")
    assert [attempt.passed for attempt in attempts] == [False, True]


def test_signing_up_does_not_skip_a_required_quiz(course):
    page = LessonPage(Client(), make_lesson(course, body=quiz(1), front="require: quiz"))

    assert "First pass the quiz" in go_through_form(page.mark(), "new@example.com").text
    assert not Completion.objects.exists()


def test_visitor_attempts_follow_the_ones_in_the_account(client, learner, course):
    lesson = make_lesson(course, body=quiz(1))
    LessonPage(client, lesson).submit("Wrong 1a")
    page = LessonPage(Client(), lesson).submit("Right 1")

    page.client.post(
        "/accounts/login/", {"login": learner.email, "password": PASSWORD}, follow=True
    )

    assert list(learner.attempts.order_by("number").values_list("earned", flat=True)) == [0, 1]


def test_a_visitors_work_does_not_count_at_a_quiz_that_has_become_limited(learner, course):
    form = LessonPage(Client(), make_lesson(course, body=quiz(1))).submit("Right 1").again()
    publish(form.lesson, lesson_source("Tools", quiz(1), "quiz: {attempts: 1}"))
    form.client.force_login(learner)

    page = form.submit("Right 1")

    assert "ZEBRA" not in page.text
    assert not Attempt.objects.exists()


def test_attempt_under_way_in_the_account_stays_the_last(client, learner, course):
    lesson = make_lesson(course, body=quiz(1))
    LessonPage(client, lesson).save("Wrong 1a")
    page = LessonPage(Client(), lesson).submit("Right 1")

    page.client.force_login(learner)

    assert page.reload().picked == ["Wrong 1a"]
    assert learner.attempts.submitted().get().number == 1


def test_expired_sign_in_keeps_the_answers_and_uses_no_attempt(client, learner, course):
    course.access = "signed-in"
    course.save()
    page = LessonPage(client, make_lesson(course, body=quiz(3), front="quiz: {attempts: 1}"))
    picks = ["Right 1", "Wrong 2c", "Right 3"]

    for to, extra in [("quiz/", {}), ("complete/", {"state": "complete", "signed_in": ""})]:
        Session.objects.all().delete()
        sign_in = page.post(page.fields(*picks) | extra, to)
        assert "expired" in sign_in.text
        assert go_through_form(sign_in, learner.email).picked == picks
    assert not Attempt.objects.exists()


def test_kept_answers_go_to_nobody_else(client, course):
    page = LessonPage(client, make_lesson(course, body=quiz(1)))
    Session.objects.all().delete()

    assert go_through_form(page.submit("Right 1"), make_user("other").email).picked == []


def test_signing_up_in_a_second_tab_leaves_the_first_one_working(course):
    first = LessonPage(Client(), make_lesson(course, body=quiz(3)))
    first.save("Right 1")
    go_through_form(LessonPage(first.client, first.lesson).mark(), "new@example.com")

    assert first.save("Right 2").status_code == 204
    for _ in range(2):
        assert first.submit("Right 1", "Right 2", "Right 3").result.startswith("3 of 3")

    assert Attempt.objects.get().learner.email == "new@example.com"


def test_without_scripts_a_form_from_before_signing_up_is_offered_again_whole(course):
    browser = Client(enforce_csrf_checks=True, headers={"Origin": "http://testserver"})
    first = LessonPage(browser, make_lesson(course, body=quiz(6), front="quiz: {draw: 3}"))
    picks = [text for text in first.choices if text.startswith("Right")]
    _, fields = read_form(browser.get("/accounts/signup/").text, "Sign up")
    browser.post("/accounts/signup/", fields | {"email": "new@example.com", "password1": PASSWORD})

    offer = first.submit(*picks)
    assert "expired" not in offer.text
    assert not Attempt.objects.exists()

    assert first.post(read_form(offer.html, "Send it now")[1]).result.startswith("3 of 3")
    assert Attempt.objects.get().learner.email == "new@example.com"


@pytest.mark.parametrize(
    ("origin", "extra"),
    [("https://example.org", {}), ("null", {}), ("http://testserver", {"password": "ZEBRA"})],
)
def test_another_sites_form_or_one_with_a_password_is_not_offered_again(course, origin, extra):
    browser = Client(enforce_csrf_checks=True, headers={"Origin": origin})
    page = LessonPage(browser, make_lesson(course, body=quiz(1)))

    refused = page.submit("Right 1", csrfmiddlewaretoken="a" * 32, **extra)

    assert "This form has expired" in refused.text
    assert not refused.soup.select("main form")
    assert ("PARLEY_URL" in refused.text) == (origin != "http://testserver")


@pytest.mark.parametrize("front", ["", "quiz: {draw: 6}"])
def test_form_from_before_signing_in_follows_the_accounts_own_attempts(learner, course, front):
    lesson = make_lesson(course, body=quiz(6), front=front)
    LessonPage(client_of(learner), lesson).submit("Wrong 1a")
    page = LessonPage(Client(), lesson)
    page.client.force_login(learner)

    assert page.submit("Right 1", "Wrong 2b").picked == ["Right 1", "Wrong 2b"]
    assert [attempt.earned for attempt in learner.attempts.order_by("number")] == [0, 1]


def test_form_from_before_signing_in_joins_an_attempt_with_another_shuffle(learner, course):
    lesson = make_lesson(course, body=quiz(6))
    LessonPage(client_of(learner), lesson).save("Right 6")
    page = LessonPage(Client(), lesson)
    page.client.force_login(learner)

    assert page.submit(*(f"Right {n}" for n in range(1, 6))).result.startswith("6 of 6")


def test_results_are_in_the_account_before_its_address_is_confirmed(course, settings):
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
    page = LessonPage(Client(), make_lesson(course, body=quiz(1))).submit("Right 1")
    page.mark()

    fields = {"email": "new@example.com", "password1": PASSWORD}
    page.client.post("/accounts/signup/", fields)

    assert "_auth_user_id" not in page.client.session
    assert Attempt.objects.get().learner.email == "new@example.com"
    assert Completion.objects.get().learner.email == "new@example.com"


def test_attempts_of_a_visitor_go_once_their_session_has_ended(client, learner, course, wait):
    lesson = make_lesson(course, body=quiz(1))
    LessonPage(client, lesson).submit("Right 1")
    LessonPage(Client(), lesson).submit("Wrong 1a")
    wait(days=13)
    LessonPage(Client(), lesson).submit("Right 1")
    wait(days=2)

    forget_visitors()

    assert set(Attempt.objects.values_list("learner", "passed")) == {
        (learner.pk, True),
        (None, True),
    }
