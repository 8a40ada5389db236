"""Exams in a real browser, on a bad connection and with a second device."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from quizzes.allowances import grant_minutes
from tests.factories import client_of, make_lesson, make_user, quiz
from tests.harness.browser import assert_accessible
from tests.learning.forms import LessonPage


@pytest.fixture
def exam(course):
    return make_lesson(course, "Exam", quiz(2), "quiz: {minutes: 10}")


@pytest.fixture
def page(live_server, page, sign_in, learner, exam):
    sign_in(page, learner)
    page.clock.install()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(exam.get_absolute_url())
    press(page, "Start")
    expect(page.get_by_role("timer")).to_contain_text("left")
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_an_unsent_answer_survives_a_reload_for_its_owner_alone(page, sign_in, learner, exam):
    page.context.route("**/save/", lambda route: route.abort())
    page.get_by_label("Right 1").check()
    expect(page.locator(".clock")).to_contain_text("Not saved yet")

    Session.objects.all().delete()
    sign_in(page, make_user("other"))
    page.reload()
    press(page, "Start")
    expect(page.get_by_role("timer")).to_contain_text("left")
    expect(page.locator(".question :checked")).to_have_count(0)

    sign_in(page, learner)
    page.reload()
    expect(page.get_by_label("Right 1")).to_be_checked()
    page.context.unroute("**/save/")
    expect(page.locator(".clock")).to_contain_text("Saved. 1 unanswered")
    assert LessonPage(client_of(learner), exam).picked == ["Right 1"]


def test_the_phones_newer_answer_wins_and_loose_ends_are_named(page, learner, exam):
    page.get_by_label("Wrong 1a").check()
    expect(page.locator(".clock")).to_contain_text("Saved.")
    LessonPage(client_of(learner), exam).save("Right 1")

    press(page, "Submit")
    expect(page.locator("#p-quiz-status")).to_contain_text("unfinished: question 2.")
    expect(page.get_by_label("Right 1")).to_be_checked()
    assert_accessible(page)
    press(page, "Submit anyway")

    expect(page.locator("#p-quiz-status")).to_contain_text("1 of 2")


def test_an_answer_is_sent_once_the_sign_in_is_renewed_in_another_tab(page, sign_in, learner, exam):
    Session.objects.all().delete()
    page.get_by_label("Right 1").check()
    expect(page.locator(".clock")).to_contain_text("Your sign-in has expired")

    sign_in(page, learner)
    page.clock.fast_forward("00:20")

    expect(page.locator(".clock")).to_contain_text("Saved. 1 unanswered")
    assert LessonPage(client_of(learner), exam).picked == ["Right 1"]


def test_added_time_reaches_the_running_clock(page, learner, exam):
    grant_minutes(learner, exam, 30)

    page.clock.fast_forward("00:20")

    expect(page.get_by_role("timer")).to_contain_text("39:")


def test_no_error_page_replaces_an_exam_whose_server_is_gone(page, wait):
    page.get_by_label("Right 1").check()
    expect(page.locator(".clock")).to_contain_text("Saved.")
    page.route("**/*", lambda route: route.abort())

    press(page, "Submit")
    expect(page.get_by_text("Not submitted.")).to_be_visible()
    wait(minutes=10)
    with page.expect_request("**/state/*"):
        page.clock.fast_forward("10:00")
    expect(page.get_by_role("timer")).to_have_text("0:00 left")
    expect(page.get_by_label("Right 1")).to_be_checked()

    page.unroute("**/*")
    expect(page.locator("#p-quiz-status")).to_contain_text("1 of 2")
