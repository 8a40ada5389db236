"""Where the reader's language meets a question."""

from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.utils import timezone
from playwright.sync_api import expect

from quizzes.models import Card
from tests.factories import client_of, make_course, make_lesson, quiz
from tests.learning.forms import LessonPage

NUMBER = "<quiz number>\nHow far? [[1.234]]\n</quiz>"


@pytest.mark.parametrize(
    ("language", "typed", "right", "warned"),
    [
        ("de", "1,234", False, True),
        ("es", "1,234 × 10^0", False, True),
        ("en", "1,234", False, True),
        ("de", "1.234", True, True),
        ("en", "1.234", True, False),
        ("de", "1,2340", True, False),
        ("es", "0,5", False, False),
    ],
)
def test_a_number_is_marked_alike_in_every_language_and_doubt_is_told(
    course, learner, language, typed, right, warned
):
    client = client_of(learner)
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = language
    page = LessonPage(client, make_lesson(course, body=NUMBER)).submit(q0=typed)
    assert bool(page.soup.select(".question.good")) == right
    assert bool(page.soup.select(".doubtful")) == warned


def test_doubt_is_told_while_typing_or_from_the_start_without_scripts(
    live_server, new_page, course
):
    address = live_server.url + make_lesson(course, body=NUMBER).get_absolute_url()
    page = new_page(locale="de")
    page.goto(address)
    warning = page.get_by_text("Hier gilt 1,234 als 1234")
    for typed, warned in [("1,234", True), ("0,5", False), ("12.500", True), ("0,125", False)]:
        page.locator("[name=q0]").fill(typed)
        expect(warning).to_be_visible(visible=warned)

    plain = new_page(locale="de", java_script_enabled=False)
    plain.goto(address)
    expect(plain.get_by_text("Hier gilt 1,234 als 1234")).to_be_visible()


def test_a_question_keeps_its_language_outside_its_lesson(learner):
    lesson = make_lesson(make_course(language="fr"), body=quiz(1))
    client = client_of(learner)
    LessonPage(client, lesson).submit("Wrong 1a")
    Card.objects.update(due_at=timezone.now() - timedelta(days=1))
    for address in [f"{lesson.get_absolute_url()}attempts/1/", "/review/"]:
        page = BeautifulSoup(client.get(address).text, "html.parser")
        assert page.select("[lang=fr] > .question"), address


def test_reports_give_a_callout_in_a_question_its_title(course, learner, instructor):
    body = "<quiz>\nWhich?\n\n!!! tip\n    Think.\n\n- [x] Yes\n- [ ] No\n</quiz>"
    lesson = make_lesson(course, body=body)
    LessonPage(client_of(learner), lesson).submit("Yes")
    report = client_of(instructor).get(f"/teach/{course.slug}/questions/{lesson.slug}/")
    assert BeautifulSoup(report.text, "html.parser").select_one(".callout-title").text == "Tip"


def test_a_negative_number_reads_rightly_in_an_arabic_question(live_server, page, course):
    lesson = make_lesson(course, body="<quiz number>\nيتجمد عند [[-5]] درجات.\n</quiz>")
    page.goto(lesson.get_absolute_url())
    page.locator("[name=q0]").fill("-5")
    expect(page.locator(".question")).to_have_css("direction", "rtl")
    expect(page.locator("[name=q0]")).to_have_css("direction", "ltr")


def test_a_quiz_outlasts_a_change_of_language_in_another_tab(
    live_server, page, sign_in, course, learner
):
    sign_in(page, learner)
    page.goto(make_lesson(course, body=quiz(2)).get_absolute_url())
    page.get_by_label("Right 1").check()
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_role("link", name="Language").click()
    other.get_by_label("العربية").check()
    other.get_by_role("button", name="Use this language").click()
    expect(other.get_by_label("Right 1")).to_be_checked()

    page.get_by_label("Right 2").check()
    page.locator("#p-submit").click()

    expect(page.locator(".score strong")).to_have_text("2 من 2")
    expect(page.locator(".score:lang(ar)")).to_have_css("direction", "rtl")
