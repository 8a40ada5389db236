"""A plain form, pressed again while its reply is on the way."""

import pytest
from playwright.sync_api import expect

from tests.factories import PASSWORD

# Playwright's own second click would wait for the next page.
PRESS_TWICE = "button => { button.click(); setTimeout(() => button.click(), 200) }"


@pytest.fixture
def page(live_server, page):
    page.goto("/accounts/signup/")
    page.get_by_label("Email").fill("new@example.com")
    page.get_by_label("Password").first.fill(PASSWORD)
    return page


def test_a_second_press_does_not_turn_a_new_learner_away(page):
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    slow = {"offline": False, "latency": 800, "downloadThroughput": -1, "uploadThroughput": -1}
    page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", slow)

    page.get_by_role("button", name="Sign up").evaluate(PRESS_TWICE)

    expect(page.get_by_role("link", name="Account", exact=True)).to_be_visible()
    assert len(posts) == 1


def test_a_form_whose_page_stayed_can_be_sent_again_later(page):
    page.clock.install()
    page.route("**/accounts/signup/", lambda route: route.fulfill(status=204), times=1)
    with page.expect_response("**/accounts/signup/"):
        page.get_by_role("button", name="Sign up").click()

    page.clock.fast_forward(10_000)
    page.get_by_role("button", name="Sign up").click()

    expect(page.get_by_role("link", name="Account", exact=True)).to_be_visible()
