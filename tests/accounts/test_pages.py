from playwright.sync_api import expect

from accounts.setup import setup_path
from tests.factories import PASSWORD
from tests.harness.browser import assert_accessible, assert_no_sideways_scroll


def test_account_and_error_pages_are_accessible_on_a_phone(live_server, page):
    page.set_viewport_size({"width": 360, "height": 740})
    for path in ["/accounts/signup/", "/accounts/password/reset/", "/nowhere/", setup_path()]:
        page.goto(path)
        assert_accessible(page)
        assert_no_sideways_scroll(page)

    page.get_by_label("Email").fill("head@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Make the administrator").click()
    expect(page.get_by_role("status")).to_contain_text("administrator")
    page.goto("/admin/accounts/user/")  # the fixture fails the test on any CSP report
    page.get_by_role("link", name="head@example.com").click()
    expect(page.get_by_label("Email")).to_have_value("head@example.com")

    page.context.clear_cookies()
    page.goto("/accounts/login/")
    page.get_by_label("Email").fill("head@example.com")
    page.get_by_label("Password").fill("a slip")
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("alert")).to_contain_text("password is wrong")
    assert_accessible(page)
