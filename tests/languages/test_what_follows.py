"""What is written in the reader's language, and what stays the same in all of them."""

from datetime import UTC, datetime

import pytest
from bs4 import BeautifulSoup
from django.db import connection
from django.test.utils import CaptureQueriesContext
from icalendar import Calendar
from playwright.sync_api import expect

from tests.factories import client_of, give_role, make_lesson, make_user, quiz
from tests.harness.browser import assert_accessible, assert_no_sideways_scroll
from tests.learning.forms import LessonPage, text_of
from tests.teaching.school import enrol


def speaker(language):
    return client_of(make_user(language, language=language))


def test_a_decimal_has_a_comma_where_it_is_read_and_a_point_where_it_is_parsed(course, instructor):
    body = "## Part\n\n" + quiz(3).replace("<quiz>", "<quiz points=0.5>")
    lesson = make_lesson(course, body=body, front="quiz: {minutes: 5}")
    german = speaker("de")

    page = LessonPage(german, lesson).start().submit("Right 1", anyway="")

    assert page.result.startswith("0,5 von 1,5 33,3 %, nicht bestanden")
    assert "0,5 von 0,50 Punkten" in page.text
    bar = page.soup.select_one(".topic progress")
    assert (bar["value"], bar["max"]) == ("0.5", "1.5")
    assert german.get("/me/data.json").json()["attempts"][0]["total"] == 1.5


def test_a_file_for_staff_is_the_same_in_every_language(course, instructor):
    learner = enrol(course.classes.create(name="Red"), "ann")
    LessonPage(client_of(learner), make_lesson(course, body=quiz(3))).submit("Right 1")
    client = client_of(instructor)
    english = client.get("/teach/demo/grades.csv").getvalue()

    client.post("/accounts/language/", {"language": "de"})

    assert client.get("/teach/demo/grades.csv").getvalue() == english
    assert b"33.3" in english


@pytest.mark.parametrize(
    ("attempts", "sentence"),
    [(1, "بقيت محاولة واحدة"), (2, "بقيت محاولتان"), (3, "بقيت 3 محاولات"), (11, "بقيت 11 محاولة")],
)
def test_arabic_has_its_own_plurals(course, attempts, sentence):
    lesson = make_lesson(course, body=quiz(1), front=f"quiz: {{attempts: {attempts}}}")

    assert sentence in LessonPage(speaker("ar"), lesson).text


def test_cached_html_is_not_shared_between_languages_and_costs_no_query(course):
    lesson = make_lesson(course, body=quiz(1))
    counts = set()

    for language, words in [("en", "Question 1"), ("de", "Frage 1"), ("zh-hans", "第 1 题")]:
        client = speaker(language)
        LessonPage(client, lesson)
        with CaptureQueriesContext(connection) as queries:
            page = LessonPage(client, lesson)
        counts.add(len(queries))
        assert page.soup.select_one(".question-head").text.strip() == words

    assert len(counts) == 1


def test_a_playground_in_an_arabic_page_is_marked_as_english(course):
    lesson = make_lesson(course, body="```playground\ncall: add\n```")

    block = LessonPage(speaker("ar"), lesson).soup.select_one(".pg")

    assert (block["lang"], block["dir"]) == ("en", "ltr")


def test_dates_and_the_calendar_follow_the_learner(client, course):
    lesson, red = make_lesson(course), course.classes.create(name="Red")
    due = datetime(2031, 3, 4, 9, tzinfo=UTC)
    course.windows.create(course_class=red, module=lesson.module, ends_at=due)
    learner = enrol(red, "ann", language="de")

    page = client_of(learner).get("/courses/demo/-/schedule/")
    address = BeautifulSoup(page.content, "html.parser").find(id="p-calendar")["value"]
    [event] = Calendar.from_ical(client.get(address).content).walk("VEVENT")

    assert "Di, 4. Mär 2031, 09:00 UTC" in text_of(page)
    assert event["summary"] == "Basics ist fällig"
    assert event["uid"].startswith(f"module-{lesson.module_id}-due@")


@pytest.mark.parametrize(("chosen", "word"), [("es", "contraseña"), ("", "Passwort")])
def test_mail_is_in_the_language_of_its_reader(client, db, settings, mailoutbox, chosen, word):
    settings.MAIL_ENABLED = True
    user = make_user("ann", language=chosen)

    client.post(
        "/accounts/password/reset/", {"email": user.email}, headers={"Accept-Language": "de"}
    )

    assert word in mailoutbox[0].subject
    assert word in mailoutbox[0].body


@pytest.mark.parametrize(
    ("chosen", "taught_in", "subject"),
    [
        ("de", "es", "Deine Einladung zu Demo"),
        ("", "es-MX", "Su invitación a Demo"),
        ("", "zh-Hans", "邀请您加入 Demo"),
        ("", "fr", "Your invitation to Demo"),
        ("", "", "Your invitation to Demo"),
    ],
)
def test_an_invitation_is_in_the_readers_language_or_the_courses(
    course, instructor, settings, mailoutbox, chosen, taught_in, subject
):
    settings.MAIL_ENABLED = True
    course.language = taught_in
    course.save()
    invitee = make_user("ann", language=chosen)

    form = {"email": invitee.email, "role": "instructor"}
    client_of(instructor).post("/teach/demo/people/", form)

    assert subject in mailoutbox[0].subject


def test_scripts_speak_the_pages_language(live_server, new_page, sign_in, course):
    lesson = make_lesson(course, body=quiz(2), front="quiz: {minutes: 5}")
    page = new_page(base_url=live_server.url, locale="ar", viewport={"width": 360, "height": 740})
    sign_in(page, give_role(make_user("ann"), course, "learner", course.classes.create(name="A")))
    page.goto(lesson.get_absolute_url())

    page.get_by_role("button", name="ابدأ").click()
    page.get_by_label("Right 1").check()

    expect(page.get_by_role("timer")).to_contain_text("المتبقي")
    expect(page.locator("[data-saving]").first).to_have_text("تم الحفظ. الأسئلة المتبقية: 1.")
    expect(page.locator(".map li a").first).to_have_text("1 مُجاب عنه")
    assert_accessible(page)
    assert_no_sideways_scroll(page)
