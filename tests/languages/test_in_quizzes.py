"""Where the reader's language meets a question."""

from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.core.management import call_command
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect

from accounts.models import User
from courses.published import live_lessons
from quizzes.kinds.text import DECIMAL_COMMA
from quizzes.models import Card, Result
from teaching.cohorts import Cohort
from teaching.reports.questions import report_on_quiz
from tests.factories import (
    client_of,
    lesson_source,
    make_course,
    make_lesson,
    make_user,
    publish,
    quiz,
)
from tests.learning.forms import LessonPage
from tests.teaching.school import csv_rows, soup_of
from tests.teaching.test_regrading import form_of
from tests.teaching.test_stored_results import rule

NUMBER = "<quiz number>\nHow far? [[1.234]]\n</quiz>"


def answered(learner, lesson, language, typed):
    client = client_of(learner)
    client.defaults["HTTP_ACCEPT_LANGUAGE"] = language
    return LessonPage(client, lesson).submit(q0=typed)


@pytest.mark.parametrize(
    ("tag", "key", "language", "typed", "right"),
    [
        ("quiz number", "1.234", "de", "1,234", True),
        ("quiz number", "1.234", "es", "1,234 × 10^0", True),
        ("quiz number", "1.234", "de", "1.234", True),
        ("quiz number", "1.234", "en", "1,234", False),
        ("quiz number", "1234", "de", "1,234", False),
        ("quiz number", "1234", "de", "1.234", True),
        ("quiz number", "1234", "en", "1,234", True),
        ("quiz number", "1234", "en", "1.234", False),
        ("quiz number", "3,142 ± 0,001", "de", "3,142", True),
        ("quiz", "1.234", "de", "1,234", True),
        ("quiz", "1,234", "de", "1,234", True),
        ("quiz literal", "1.234", "de", "1,234", False),
    ],
)
def test_a_number_is_read_as_the_learners_language_writes_it(
    course, learner, tag, key, language, typed, right
):
    lesson = make_lesson(course, body=f"<{tag}>\nHow far? [[{key}]]\n</quiz>")

    page = answered(learner, lesson, language, typed)

    assert bool(page.soup.select(".question.good")) == right
    assert page.soup.select_one("[name=q0]")["value"] == typed


def test_a_number_keeps_its_meaning_in_a_regrade_and_for_other_readers(course, instructor):
    lesson = make_lesson(course, "Far", NUMBER.replace("1.234", "7"))
    people = {language: make_user(language) for language in ("de", "en")}
    for language, user in people.items():
        answered(user, lesson, language, "1,234")

    publish(lesson, lesson_source("Far", NUMBER))
    rule(client_of(instructor), lesson, "regrade")
    call_command("rebuild")

    assert dict(Result.objects.values_list("learner__name", "best")) == {"De": 1, "En": 0}
    in_english = LessonPage(client_of(people["de"]), lesson).soup.text
    assert "1,234 is read as a little more than 1" in in_english
    rows = csv_rows(client_of(instructor).get("/teach/demo/answers.csv"))
    assert [row["answer"] for row in rows] == ["1,234", "1,234"]


def speak(user, language):
    User.objects.filter(pk=user.pk).update(language=language)


@pytest.mark.parametrize(("shown_in", "chosen_since", "best"), [("de", "en", 1), ("en", "de", 0)])
def test_a_number_is_read_as_its_page_said_whatever_another_tab_chose(
    course, learner, shown_in, chosen_since, best
):
    speak(learner, shown_in)
    page = LessonPage(client_of(learner), make_lesson(course, body=NUMBER))
    speak(learner, chosen_since)

    page.submit(q0="1,234")

    assert learner.results.get().best == best


def test_a_number_that_was_saved_keeps_its_meaning_on_a_device_in_another_language(
    live_server, new_page, sign_in, course, learner
):
    lesson = make_lesson(course, body=NUMBER)
    german, english = new_page(locale="de"), new_page(locale="en")
    for page in german, english:
        sign_in(page, learner)
        page.goto(live_server.url + lesson.get_absolute_url())

    with german.expect_response("**/quiz/save/"):
        german.locator("[name=q0]").fill("1,234")
    later = english.context.new_page()
    later.goto(english.url)
    expect(later.get_by_text("1,234 is read as a little more than 1")).to_be_visible()

    english.evaluate("dispatchEvent(new Event('visibilitychange'))")
    expect(english.locator("[name=q0]")).to_have_value("1,234")
    english.get_by_role("button", name="Submit").click()
    expect(english.locator("#p-quiz-status")).to_contain_text("1 of 1")


def test_a_visitors_number_keeps_its_meaning_when_they_sign_in(course, learner):
    page = LessonPage(Client(headers={"Accept-Language": "de"}), make_lesson(course, body=NUMBER))
    speak(learner, "en")
    page.client.force_login(learner)

    page.submit(q0="1,234")

    assert learner.results.get().best == 1


def test_statistics_count_a_number_as_it_was_marked(course, instructor):
    lesson = make_lesson(course, "Far", NUMBER.replace("1.234", "1234"))
    typed = [("de", "1.234"), ("de", "1,234"), ("en", "1.234"), ("en", "1234")]
    for number, (language, text) in enumerate(typed):
        answered(make_user(f"learner{number}"), lesson, language, text)

    [item] = report_on_quiz(Cohort.of(course, None), live_lessons(lesson.course)[0]).items

    tallies = {(tally.label, tally.times, tally.right) for tally in item.tallies}
    assert tallies == {("1234", 2, True), ("1.234", 2, False)}


def test_an_accepted_number_is_the_one_that_was_meant_and_shows_as_typed(
    course, instructor, learner
):
    lesson, teach = make_lesson(course, "Far", NUMBER.replace("1.234", "7")), client_of(instructor)
    answered(learner, lesson, "de", "1,234")
    answered(make_user("en"), lesson, "en", "1,234")
    attempt = teach.get(f"/teach/demo/attempts/{learner.attempts.get().pk}/")

    offer = soup_of(attempt).select_one("[href*='/accept/']")["href"]
    preview = teach.get(offer)
    teach.post(soup_of(preview).select_one("form.card")["action"], form_of(preview))

    assert dict(Result.objects.values_list("learner__name", "best")) == {learner.name: 1, "En": 0}
    own_data = client_of(learner).get("/me/data.json").getvalue().decode()
    assert '"1,234"' in own_data
    for text in own_data, attempt.text, preview.text, teach.get("/teach/demo/questions/far/").text:
        assert DECIMAL_COMMA not in text


def test_a_review_reads_a_number_as_the_quiz_did(live_server, new_page, sign_in, course, learner):
    answered(learner, make_lesson(course, body=NUMBER), "de", "2")
    Card.objects.update(due_at=timezone.now() - timedelta(days=1))
    page = new_page(locale="de")
    sign_in(page, learner)
    page.goto(f"{live_server.url}/review/")

    page.keyboard.press("Enter")  # one too many, which hands in nothing
    page.locator(".question [type=text]").fill("1,234")
    page.keyboard.press("Enter")

    expect(page.locator(".question.good")).to_be_visible()


def test_how_a_comma_is_read_is_told_while_typing_or_from_the_start_without_scripts(
    live_server, new_page, course
):
    address = live_server.url + make_lesson(course, body=NUMBER).get_absolute_url()
    page = new_page(locale="de")
    page.goto(address)
    notice = "Hier gilt 1,234 als etwas mehr als 1"
    for typed, told in [("1,234", True), ("0,5", False), ("12.500", False), ("0,125", False)]:
        page.locator("[name=q0]").fill(typed)
        expect(page.get_by_text(notice)).to_be_visible(visible=told)

    plain = new_page(locale="en", java_script_enabled=False)
    plain.goto(address)
    expect(plain.get_by_text("Here 1,234 is read as 1234")).to_be_visible()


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
