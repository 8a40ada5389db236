"""The header, the outline and enlarged pictures, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.factories import client_of, make_lesson, quiz
from tests.harness.browser import assert_accessible, assert_no_sideways_scroll
from tests.learning.forms import LessonPage
from tests.teaching.school import score

DARK, LIGHT = "rgb(22, 24, 29)", "rgb(255, 255, 255)"
PHONE = {"width": 360, "height": 740}
WIDE = "```mermaid\nflowchart LR\n" + " --> ".join(f"Step{n}" for n in range(12)) + "\n```"


@pytest.fixture
def page(live_server, page, sign_in, learner):
    sign_in(page, learner)
    return page


def test_search_opens_by_key_answers_while_typing_and_leads_to_the_heading(page, course):
    body = "<quiz>\nA path is [[a/b]].\n</quiz>\n\n## Errors\n\nA missing capability is -32021."
    page.goto(make_lesson(course, body=body).get_absolute_url())
    dialog = page.get_by_role("dialog", name="Search")

    page.get_by_role("textbox").press_sequentially("a/b")
    expect(page.get_by_role("textbox")).to_have_value("a/b")
    page.keyboard.press("Control+k")
    page.keyboard.type("what is −32021?")
    expect(dialog.locator("mark").last).to_have_text("-32021")
    assert_accessible(page)
    page.keyboard.press("Escape")
    expect(page.get_by_role("textbox")).to_be_focused()

    page.get_by_role("heading", name="Tools").click()
    page.keyboard.press("/")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(dialog).to_be_hidden()
    expect(page.locator(":target")).to_contain_text("Errors")


@pytest.mark.parametrize("scripts", [True, False])
def test_the_chosen_theme_arrives_with_the_next_page(live_server, new_page, course, scripts):
    page = new_page(base_url=live_server.url, color_scheme="dark", java_script_enabled=scripts)
    page.goto("/courses/demo/")
    expect(page.locator("body")).to_have_css("background-color", DARK)

    page.get_by_role("button", name="Light theme").click()

    expect(page.locator("body")).to_have_css("background-color", LIGHT)
    expect(page).to_have_url("/courses/demo/")
    assert 'data-theme="light"' in page.goto("/").text()
    page.get_by_role("button", name="Dark theme").click()
    expect(page.locator("body")).to_have_css("background-color", DARK)


def test_an_open_tab_takes_the_theme_that_was_chosen_in_another(page, course):
    page.goto("/")
    other = page.context.new_page()
    other.goto("/")
    for name, colour in [("Dark theme", DARK), ("Light theme", LIGHT)]:
        other.get_by_role("button", name=name).click()
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")  # no tab hides here
        expect(page.locator("body")).to_have_css("background-color", colour)


def test_the_outline_keeps_a_late_lesson_in_view(page, course):
    lessons = [make_lesson(course, f"Lesson {n}") for n in range(30)]
    current = page.locator(".sidebar [aria-current]")

    page.goto(lessons[-1].get_absolute_url())
    expect(current).to_be_in_viewport()
    assert_accessible(page)
    page.set_viewport_size(PHONE)
    page.get_by_text("Course outline").click()
    expect(current).to_be_in_viewport()


def test_a_wide_diagram_enlarges_and_a_narrow_one_does_not(page, course):
    narrow = "```mermaid\nflowchart LR\nA --> B\n```"
    page.goto(make_lesson(course, body=f"{WIDE}\n\n{narrow}").get_absolute_url())
    picture, enlarged = page.get_by_title("Enlarge"), page.get_by_role("dialog").get_by_role("img")
    expect(picture).to_have_count(1)

    picture.press("Enter")

    assert enlarged.bounding_box()["width"] > picture.bounding_box()["width"]
    assert_accessible(page)
    page.keyboard.press("Escape")
    expect(picture).to_be_focused()


def test_reviews_keys_work_after_a_click_elsewhere(page, course, learner):
    score(learner, make_lesson(course, body=quiz(1), front="quiz: {shuffle: false}"), 0)
    page.goto("/review/")
    heading = page.get_by_role("heading", name="Review")

    heading.click()
    page.keyboard.press("2")
    expect(page.get_by_role("radio").nth(1)).to_be_checked()
    heading.click()
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Not right.")


def test_review_offers_digit_keys_only_for_choices(page, course, learner):
    lesson = make_lesson(course, body=f"<quiz number>\nHow many? [[2]]\n</quiz>\n\n{quiz(1)}")
    LessonPage(client_of(learner), lesson).submit("Wrong 1a", q0="3")
    page.goto("/review/")
    for _ in range(2):
        expect(page.locator("#p-quiz")).to_be_visible()
        has_choices = page.get_by_role("radio").count() > 0
        expect(page.locator(".keys")).to_be_visible(visible=has_choices)
        page.get_by_role("button", name="Submit").click()
        page.get_by_role("button", name="Next").click()


def test_the_page_mirrors_in_arabic_and_its_code_does_not(live_server, new_page, course):
    body = "نص عربي قصير.\n\n```json\n{}\n```\n\n```playground\nmethod: tools/list\n```"
    page = new_page(base_url=live_server.url, locale="ar")
    page.goto(make_lesson(course, "درس", body).get_absolute_url())

    assert page.locator(".sidebar").bounding_box()["x"] > page.locator("main").bounding_box()["x"]
    expect(page.locator(".prose > p").first).to_have_css("direction", "rtl")
    for selector in (".code pre", ".pg"):
        expect(page.locator(selector).first).to_have_css("direction", "ltr")
    page.set_viewport_size(PHONE)
    page.locator(".pg-as-raw").click()
    expect(page.locator("[name=raw_body]")).to_be_visible()
    assert_no_sideways_scroll(page)
    assert_accessible(page)
