"""The learner's pages in a real browser."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from courses.models import Completion
from quizzes.models import Attempt
from tests.factories import PASSWORD, client_of, make_lesson, quiz
from tests.harness.browser import assert_accessible, assert_no_sideways_scroll
from tests.learning.forms import LessonPage


@pytest.fixture
def page(live_server, page, sign_in, learner):
    sign_in(page, learner)
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def pick(page, *choices):
    for choice in choices:
        page.get_by_label(choice).check()


def test_keyboard_alone_takes_the_quiz_and_keeps_its_focus(page, course):
    page.goto(make_lesson(course, body=quiz(2), front="require: quiz").get_absolute_url())
    result = page.locator("#p-quiz-status")

    page.get_by_role("group", name="Question 1?").get_by_label("Wrong 1a").press("Space")
    page.get_by_role("group", name="Question 2?").get_by_label("Right 2").press("Space")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Report a problem with question 2")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(result).to_contain_text("1 of 2 50%, not passed")
    expect(result).to_be_focused()
    expect(page.get_by_role("group", name="Wrong Question 1?")).to_be_visible()
    assert_accessible(page)

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".question input").first).to_be_focused()
    pick(page, "Right 1", "Right 2")
    press(page, "Submit")
    expect(result).to_contain_text("2 of 2")
    expect(page.get_by_text("First pass the quiz")).to_be_hidden()

    page.get_by_role("button", name="Mark as complete").press("Enter")
    expect(page.get_by_role("button", name="Mark as not complete")).to_be_focused()
    expect(page.get_by_role("navigation", name="Course outline")).to_contain_text("1 of 1")


def test_double_click_marks_once_and_back_shows_the_tick(page, course):
    lesson, second = make_lesson(course), make_lesson(course, "Second")
    page.goto(lesson.get_absolute_url())

    page.get_by_role("button", name="Mark as complete").dblclick(delay=150)
    expect(page.get_by_text("1 of 2 complete")).to_be_visible()
    page.goto(course.get_absolute_url())
    page.go_back()
    expect(page.get_by_role("button", name="Mark as not complete")).to_be_visible()

    page.goto(second.get_absolute_url())
    page.context.set_offline(True)
    press(page, "Mark as complete")
    expect(page.get_by_role("alert")).to_contain_text("not saved")
    assert Completion.objects.count() == 1
    page.context.set_offline(False)
    press(page, "Mark as complete")
    expect(page.get_by_role("alert")).to_be_hidden()

    page.get_by_role("link", name="get your certificate").click()
    page.get_by_role("link", name="Your certificate").click()
    expect(page.get_by_role("article")).to_contain_text("completed all 2 lessons of Demo")
    assert_accessible(page)


def test_expired_sign_in_leads_back_to_the_same_answers(page, course, learner):
    page.goto(make_lesson(course, body=quiz(3)).get_absolute_url())
    Session.objects.all().delete()
    pick(page, "Right 1", "Right 2", "Wrong 3a")

    press(page, "Submit")
    page.get_by_label("Email").fill(learner.email)
    page.get_by_label("Password").first.fill(PASSWORD)
    page.get_by_label("Password").first.press("Enter")

    expect(page.get_by_label("Wrong 3a")).to_be_checked()
    assert not Attempt.objects.submitted().exists()
    # Signing in again in another tab changes this cookie under the page.
    page.context.add_cookies([{"name": "csrftoken", "value": "a" * 32, "url": page.url[:-19]}])
    press(page, "Submit")
    expect(page.locator("#p-quiz-status")).to_contain_text("2 of 3")


def test_wide_table_and_code_scroll_in_their_own_boxes(page, course):
    row = "| " + " | ".join(["incomprehensibilities"] * 6) + " |"
    question = f"<quiz>\nWhat?\n\n```\n{'x' * 120}\n```\n\n- [x] `{'y' * 60}`\n- [ ] No\n</quiz>"
    lesson = make_lesson(course, body=f"{row}\n{'|---' * 6}|\n{row}\n\n{question}")
    page.set_viewport_size({"width": 360, "height": 740})

    page.goto(lesson.get_absolute_url())

    assert_no_sideways_scroll(page)
    assert page.locator("legend pre").evaluate("box => box.scrollWidth > box.clientWidth")
    pick(page, "y" * 60)
    press(page, "Submit")
    expect(page.locator("#p-quiz-status")).to_contain_text("1 of 1")
    assert_no_sideways_scroll(page)


def test_exam_survives_a_dropped_connection_and_a_reload_then_runs_out(page, course, wait):
    page.clock.install()
    page.goto(make_lesson(course, "Exam", quiz(5), "quiz: {minutes: 10}").get_absolute_url())
    press(page, "Start")
    pick(page, "Right 1")
    page.context.set_offline(True)
    pick(page, "Right 2")
    page.get_by_label("Flag for review").nth(2).check()
    expect(page.locator(".clock")).to_contain_text("Not saved yet")
    page.context.set_offline(False)
    expect(page.locator(".clock")).to_contain_text("Saved. 3 unanswered")

    wait(minutes=6)
    page.reload()
    expect(page.get_by_role("timer")).to_contain_text("3:")
    expect(page.get_by_label("Right 2")).to_be_checked()
    page.get_by_text("Question map").click()
    expect(page.get_by_role("link", name="3 flagged")).to_be_visible()
    assert_accessible(page)

    wait(minutes=4)
    page.clock.fast_forward("04:00")
    expect(page.locator("#p-quiz-status")).to_contain_text("2 of 5")
    expect(page.locator("#p-quiz-status")).to_contain_text("Time ran out")
    expect(page.locator("#p-quiz-status")).to_be_in_viewport()


def test_exam_on_a_slow_line_claims_no_save_and_submits_what_is_shown(page, course):
    several = "<quiz>\nWhich?\n- [x] Red\n- [x] Blue\n- [ ] Loud\n</quiz>"
    page.goto(make_lesson(course, "Exam", several, "quiz: {minutes: 10}").get_absolute_url())
    press(page, "Start")
    pick(page, "Loud")
    expect(page.locator(".clock")).to_contain_text("Saved.")

    page.route("**/save/", lambda route: None)
    page.get_by_label("Loud").uncheck()
    expect(page.locator(".clock")).to_contain_text("Saving")
    press(page, "Submit")
    press(page, "Submit anyway")

    expect(page.locator("#p-quiz-status")).to_contain_text("0 of 1")
    assert Attempt.objects.get().answers.get().response == []


def test_flag_on_one_device_keeps_the_answer_from_another(page, course, learner):
    exam = make_lesson(course, "Exam", quiz(2), "quiz: {minutes: 10}")
    page.goto(exam.get_absolute_url())
    press(page, "Start")
    flag = page.get_by_label("Flag for review").first
    expect(flag).to_be_visible()
    LessonPage(client_of(learner), exam).save("Right 1")

    for flagged in (True, False):
        with page.expect_response("**/save/"):
            flag.set_checked(flagged)
        saved = Attempt.objects.get().answers.get(position=0)
        assert (saved.response, saved.flagged) == ([0], flagged)


def test_exam_submitted_offline_stays_on_the_page_with_its_answers(page, course):
    page.goto(make_lesson(course, "Exam", quiz(2), "quiz: {minutes: 10}").get_absolute_url())
    press(page, "Start")
    expect(page.get_by_role("timer")).to_contain_text("left")
    page.context.set_offline(True)
    pick(page, "Right 1")

    press(page, "Submit")

    expect(page.locator("#p-quiz-controls")).to_contain_text("Not submitted")
    page.context.set_offline(False)
    press(page, "Submit")
    press(page, "Submit anyway")
    expect(page.locator("#p-quiz-status")).to_contain_text("1 of 2")


def test_review_the_next_day_by_keyboard(page, course, wait):
    page.goto(make_lesson(course, body=quiz(2), front="quiz: {shuffle: false}").get_absolute_url())
    pick(page, "Wrong 1a", "Wrong 2a")
    press(page, "Submit")
    expect(page.locator("#p-quiz-status")).to_contain_text("0 of 2")
    wait(days=1)

    page.goto("/")
    page.get_by_role("link", name="2 questions are due").click()
    for number in (1, 2):
        expect(page.get_by_label(f"Right {number}")).to_be_focused()
        page.keyboard.press("Enter")  # one too many, after "Next"
        page.keyboard.press("1")
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Next")).to_be_focused()
        expect(page.get_by_role("status")).to_have_text("Right.")
        page.keyboard.press("Enter")

    expect(page.get_by_text("Nothing is due now")).to_be_visible()


def test_search_answers_while_typing_and_links_to_the_heading(page, course):
    make_lesson(course, body="## Errors\n\nA missing capability is -32021.")
    page.goto("/search/")

    page.get_by_role("searchbox").press_sequentially("-32021")

    expect(page.locator("mark")).to_have_text("-32021")
    page.get_by_role("link", name="Errors").click()
    expect(page.locator(":target")).to_contain_text("Errors")
