"""Each state of a learner's pages: wide and narrow, light and dark, in English and in Arabic.

To look at them too, name a folder in the environment variable SCREENSHOTS.
"""

import os
from datetime import timedelta
from functools import partial
from itertools import product

import pytest
from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.template.loader import render_to_string
from django.utils import timezone, translation
from playwright.sync_api import expect

from learning.models import CertificateRule
from teaching.classes.members import remove_learners
from tests.exercises.examples import SERVER, example_lesson
from tests.exercises.pages import STARTING
from tests.factories import give_role, make_course, make_lesson, make_user, quiz
from tests.harness.browser import assert_accessible, assert_no_sideways_scroll
from tests.lti.conftest import lms, new_lms  # noqa: F401
from tests.lti.steps import enrol, pick
from tests.quizzes.every_kind import BODY

pytestmark = pytest.mark.parametrize("language", ["en", "ar"])

PROSE = """
## Forces

A force changes how a body moves, as in $F = ma$ and `push(body)`.[^1]

[^1]: Newton, 1687.

> [!TIP]
> Draw the forces first.

| Quantity | Unit |
| --- | --- |
| Force | newton |
"""
ARABIC = """
الشاي مشروب ساخن يُصنع من الأوراق (انظر `tea.py`).

<quiz>\nمم يُصنع الشاي؟\n- [x] الأوراق\n- [ ] الحليب\n</quiz>

<quiz number>\nيغلي الماء عند [[100]] درجة.\n</quiz>
"""


@pytest.fixture
def page(new_page, live_server, language):
    return new_page(base_url=live_server.url, locale=language)


@pytest.fixture
def look(page, language):
    """`look(name, address)` checks a page, and `look(name)` the one that is open."""

    def check(name, address=None):
        if address:
            page.goto(address)
        expect(page.locator("html")).to_have_attribute("lang", language)
        for width, theme in product([360, 1280], ["light", "dark"]):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=theme)
            page.evaluate("scrollTo(0, 0)")  # or the header would cover some control
            if folder := os.environ.get("SCREENSHOTS"):
                path = f"{folder}/{language}-{width}-{theme}-{name}.png"
                page.screenshot(path=path, full_page=True)
            assert_accessible(page)
            assert_no_sideways_scroll(page)

    return check


@pytest.fixture
def physics(db):
    course = make_course("physics", title="Physics (part 1)", topics={"Motion": 100}, language="en")
    make_lesson(course, "Kinds", PROSE + BODY, "topic: Motion")
    exam = make_lesson(course, "Exam", quiz(3), "topic: Motion\nquiz: {minutes: 10, attempts: 2}")
    later = make_lesson(course, "Later", quiz(1))
    group = course.classes.create(name="Autumn term", join_token="token")
    soon = timezone.now() + timedelta(days=1)
    course.windows.create(course_class=group, lesson=exam, ends_at=soon)
    course.windows.create(course_class=group, lesson=later, opens_at=soon)
    CertificateRule.objects.create(course=course, grade=50)
    return course


@pytest.fixture
def member(physics, learner, page, sign_in):
    sign_in(page, give_role(learner, physics, "learner", physics.classes.get()))
    return learner


def press(page, selector="main button.primary"):
    with page.expect_navigation():
        page.locator(selector).first.click()


def test_finding_a_lesson(page, look, physics):
    tea = make_course("tea", title="الشاي", language="ar", sequential=True)
    first, second = make_lesson(tea, "الأوراق", ARABIC), make_lesson(tea, "الماء")
    look("home", "/")
    page.set_viewport_size({"width": 360, "height": 800})
    page.locator(".menu-button").click()
    look("menu")
    look("course", "/courses/physics/")
    look("arabic-course", "/courses/tea/")
    look("arabic-lesson", first.get_absolute_url())
    look("locked", second.get_absolute_url())
    look("held-back", "/courses/physics/later/")
    page.keyboard.press("/")
    page.keyboard.type("force")
    expect(page.locator("#p-hits a").first).to_be_visible()
    look("search-dialog")
    look("search", "/search/?q=force")
    look("search-in-vain", "/search/?q=zzz")


def test_getting_in(page, look, physics, learner, settings):
    teacher = give_role(make_user("teacher"), physics, "instructor")
    invited = {"email": "new@example.com", "token": "a", "invited_by": teacher}
    physics.invitations.create(kind="learner", course_class=physics.classes.get(), **invited)
    look("language", "/accounts/language/")
    look("sign-up", "/accounts/signup/")
    look("sign-in", "/accounts/login/")
    page.locator("[name=login]").fill(learner.email)
    page.locator("[name=password]").fill("wrong")
    press(page)
    look("sign-in-refused")
    look("inactive", "/accounts/inactive/")
    look("join-signed-out", "/teach/~join/token/")
    look("invitation", "/teach/~invitation/a/")
    look("dead-link", "/teach/~join/dead/")
    key = f"{user_pk_to_url_str(learner)}-{default_token_generator.make_token(learner)}"
    look("new-password", f"/accounts/password/reset/key/{key}/")
    look("dead-reset", "/accounts/password/reset/key/1-a/")
    look("password-set", "/accounts/password/reset/key/done/")
    look("reset-without-mail", "/accounts/password/reset/")
    settings.MAIL_ENABLED = True
    look("reset", "/accounts/password/reset/")
    look("reset-sent", "/accounts/password/reset/done/")


def test_errors(page, look, member, monkeypatch):
    look("404", "/nothing/")
    look("bare-error", "/%00")
    page.goto("/accounts/language/")
    page.context.clear_cookies(name="csrftoken")
    press(page)
    look("stale-form")
    monkeypatch.setattr("accounts.rate_limits.POSTS_A_MINUTE", 0)
    page.context.clear_cookies()
    page.goto("/accounts/login/")
    with page.expect_navigation():
        page.locator("main form").evaluate("(form) => form.submit()")
    look("too-many-requests")


def test_being_turned_away(page, look, physics, member, language, rf):
    remove_learners(physics.classes.get(), [member.pk])
    physics.classes.update(join_token="token")
    look("shut-out", "/teach/~join/token/")
    look("outside-sign-in-cancelled", "/accounts/3rdparty/login/cancelled/")
    look("outside-sign-in-failed", "/accounts/3rdparty/login/error/")
    request = rf.get("/")
    request.user = member
    for name, template in ("403", "403.html"), ("mail-failed", "accounts/mail_failed.html"):
        with translation.override(language):
            html = render_to_string(template, request=request)
        page.route(f"**/{name}", partial(show, html))
        look(name, f"/{name}")


def show(html, route):
    route.fulfill(body=html, content_type="text/html")


def test_quizzes(page, look, member):
    look("review-empty", "/review/")
    look("lesson", "/courses/physics/kinds/")
    page.locator(".choice label", has_text="range(2)").click()
    page.locator("[name=q1]").fill("colour")
    page.locator("[name=q2]").fill("9,810")
    page.locator("[name=q3]").first.select_option(label="newton")
    page.locator("#p-submit").click()
    expect(page.locator(".score")).to_be_visible()
    look("result")
    look("attempt", "/courses/physics/kinds/attempts/1/")
    look("readiness", "/courses/physics/")
    look("home-returning", "/")
    look("review", "/review/")
    page.locator("#p-quiz button").click()
    expect(page.locator("#p-verdict")).to_be_visible()
    look("review-answered")
    look("practice", "/courses/physics/-/practise/?topic=Motion")


def test_an_exam(page, look, member):
    look("exam-rules", "/courses/physics/exam/")
    press(page, "[name=start]")
    page.get_by_label("Right 1").check()
    page.locator("[name=flag1]").check()
    page.locator(".clock summary").click()
    look("exam")
    page.locator(".clock summary").click()
    page.locator("#p-submit").click()
    expect(page.locator("#p-confirm")).to_be_visible()
    look("exam-unfinished")
    press(page, "[name=anyway]")
    look("exam-result")
    look("grade", "/courses/physics/-/grade/")
    look("schedule", "/courses/physics/-/schedule/")
    look("unopened", "/courses/physics/later/")


def test_the_account(page, look, physics, learner, sign_in, settings):
    sign_in(page, learner)
    look("join", "/teach/~join/token/")
    press(page)
    look("report-a-problem", "/courses/physics/kinds/problem/")
    page.locator("[name=text]").fill("The unit is missing.")
    press(page)
    look("reports", "/me/reports/")
    earned = {"course_title": physics.title, "lessons": ["Kinds", "Exam"], "quizzes": 2}
    certificate = learner.certificates.create(course=physics, **earned)
    look("certificate", f"/certificates/{certificate.pk}/")
    look("account", "/me/")
    look("delete-account", "/me/delete/")
    look("change-password", "/accounts/password/change/")
    look("connections", "/accounts/3rdparty/")
    look("confirm-access", "/accounts/reauthenticate/")
    look("sign-out", "/accounts/logout/")
    settings.MAIL_ENABLED = True
    look("change-address", "/accounts/email/")
    look("confirm-address", "/accounts/confirm-email/")


@pytest.mark.usefixtures("_runtime")
def test_an_exercise(page, look, physics, member):
    def run(action):
        page.locator(f"[data-ex={action}]").click()
        expect(page.locator("[data-ex=stop]")).to_be_disabled(timeout=STARTING)

    look("exercise", example_lesson(physics, "server").get_absolute_url())
    run("check")
    expect(page.locator("[data-passed=no]").first).to_be_visible()
    look("exercise-failed")
    page.locator("[name=code]").fill(SERVER)
    run("run")
    expect(page.locator(".pg-diagram")).to_be_visible()
    look("exercise-run")
    page.context.clear_cookies()
    look("home-with-mcp", "/")
    expect(page.locator("#p-menu a[href='/playground/']")).to_be_visible()


def test_coming_from_an_lms(page, look, live_server, course, lms):  # noqa: F811
    link = pick(lms, lesson=make_lesson(course).pk)
    look("lms-refused", "/lti/login/")
    session = enrol(lms, "ann", link).client.session.session_key
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    look("lms-account", "/me/")
    look("lms-connect", "/lti/connect/")
    look("lms-closed", "/admin/")

    def as_in_a_frame(route):
        framed = {"Sec-Fetch-Dest": "iframe", "Cookie": "__Host-lti-sessionid=old"}
        route.fulfill(response=route.fetch(headers=route.request.headers | framed))

    page.route("**/{lti/login,accounts/login}/**", as_in_a_frame)
    page.context.clear_cookies()
    login = lms.login_url("ann", link).removeprefix("http://testserver")
    look("lms-new-tab", f"{login}&cookies_work")
    look("lms-ended", "/accounts/login/")
