"""Parley's main job from end to end, on a real server with its sandbox and the bundled course."""

import re

from playwright.sync_api import expect

from markup.lessons import parse_lesson
from tests.harness.site import ROOT

PASSWORD = "correct horse battery"
[SOURCE] = (ROOT / "content/mcp").rglob("*extension-negotiation.md")


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def answer_quiz(page, *, rightly):
    questions = parse_lesson(SOURCE.read_text()).questions
    for question, fieldset in zip(questions, page.locator(".question").all(), strict=True):
        wanted = [choice.html for choice in question.choices if choice.right == rightly]
        for label in fieldset.locator("label").all():
            if label.locator("> span").inner_html() in wanted:
                label.click()
    press(page, "Submit")
    return len(questions)


def test_learner_takes_a_lesson_and_the_administrator_sees_it_and_edits(site, page, new_page):
    page.goto("/")
    page.get_by_role("link", name="Sign up").click()
    page.get_by_label("Email").fill("learner@example.com")
    page.get_by_label("Password").first.fill(PASSWORD)
    page.get_by_label("Password").first.press("Enter")
    expect(page.get_by_role("link", name="Account")).to_be_visible()
    page.get_by_role("link", name="Model Context Protocol", exact=True).click()
    page.get_by_role("link", name="Negotiating extensions").click()

    block = page.locator(".pg").first
    press(block, "Send")
    expect(block.get_by_text("Rejected with -32021").first).to_be_visible()
    block.get_by_role("group", name="The client declares").get_by_label("Tasks").check()
    press(block, "Send")
    expect(block.get_by_text(re.compile("^Active")).first).to_be_visible()

    result = page.locator("#p-quiz-status")
    count = answer_quiz(page, rightly=False)
    expect(result).to_contain_text(f"0 of {count}")
    press(page, "Try again")
    expect(result).to_be_empty()
    answer_quiz(page, rightly=True)
    expect(result).to_contain_text(f"{count} of {count} 100%, passed")
    press(page, "Mark as complete")
    expect(page.locator("#p-outline")).to_contain_text("1 of ")

    site.restart()
    page.reload()
    expect(page.get_by_role("button", name="Mark as not complete")).to_be_visible()
    expect(result).to_contain_text(f"{count} of {count}")

    admin = new_page(base_url=site.url)
    admin.goto(re.findall(r"http\S+/accounts/setup/\S+", site.output)[-1])
    admin.get_by_label("Email").fill("administrator@example.com")
    admin.get_by_label("Password").first.fill(PASSWORD)
    admin.get_by_label("Password").first.press("Enter")
    expect(admin.get_by_role("link", name="Teach", exact=True)).to_be_visible()
    admin.goto("/teach/mcp/")
    expect(admin.get_by_role("row", name="learner@example.com")).to_contain_text("100")

    admin.goto(page.url)
    admin.get_by_role("link", name="Edit", exact=True).click()
    source = admin.locator("[name=source]")
    source.fill(source.input_value() + "\nA line added in the browser.\n")
    press(admin, "Publish")
    expect(admin.get_by_role("link", name="View the lesson")).to_be_visible()
    page.reload()
    expect(page.get_by_text("A line added in the browser.")).to_be_visible()
    expect(result).to_contain_text(f"{count} of {count}")
