"""A real site inside another site's frame, in a browser that blocks third-party cookies."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.exercises.examples import DOUBLE, fence_of
from tests.exercises.pages import button, press
from tests.factories import PASSWORD, quiz
from tests.harness.browser import assert_accessible, assert_no_sideways_scroll
from tests.harness.chromium import chromium_on_path
from tests.harness.site import Site, wait_until
from tests.lti.lms import LEARNER, TEACHER, Lms

pytestmark = pytest.mark.usefixtures("_runtime")

KEEPS_PLAIN_COOKIE = """() => {
  document.cookie = "plain=1; SameSite=None; Secure";
  return document.cookie.includes("plain=1");
}"""


@pytest.fixture
def browser(browser):
    blocking = browser.browser_type.launch(
        executable_path=chromium_on_path(), args=["--test-third-party-cookie-phaseout"]
    )
    yield blocking
    blocking.close()


@pytest.fixture
def lms():
    lms = Lms()
    lms.people["autumn"] = {"tess": TEACHER, "ada": LEARNER, "bob": LEARNER}
    yield lms
    lms.stop()


def framed(page, lms, address):
    page.goto(f"{lms.url}/frame?{urlencode({'src': address})}")
    return page.frame_locator("iframe")


def register(page, site, lms):
    site.run("adduser", "root@example.com", "--admin", input=f"{PASSWORD}\n")
    page.goto(f"{site.url}/accounts/login/?next=/me/")
    page.get_by_label("Email").fill("root@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Sign in").click()
    page.get_by_role("link", name="Connect Moodle or Canvas").click()
    page.locator(".model-registration .addlink").click()
    page.get_by_label("Name").fill("Moodle")
    button(page, "Save").click()
    address = page.locator("td.field-address").inner_text()

    frame = framed(page, lms, f"{address}&openid_configuration={lms.url}/configuration")
    button(frame, "Register").click()
    button(frame, "Finish").click()
    expect(page).to_have_title("org.imsglobal.lti.close")


def use_the_lessons_links_and_buttons(page, frame):
    with page.context.expect_page() as opened:
        frame.get_by_role("link", name="The library").click()
    opened.value.close()

    button(frame, "Copy").first.click()
    frame.locator(".question a.report").first.click()
    note = frame.locator("main textarea")
    note.press("ControlOrMeta+v")
    expect(note).to_have_value(re.compile("shelf 7"))

    page.frames[1].evaluate("document.querySelector('[form=p-theme][value=dark]').click()")
    frame.locator("main").get_by_role("link", name="Basics").click()
    expect(frame.get_by_label("Right 1")).to_be_checked()
    expect(frame.locator("html")).to_have_attribute("data-theme", "dark")


def test_from_registration_to_a_grade_in_the_lms(site, lms, new_page, tmp_path):
    folder = tmp_path / "demo"
    folder.mkdir()
    (folder / "course.yml").write_text("title: Demo\naccess: public\n")
    prose = f"[The library]({lms.url}/library)\n\n```\nshelf 7\n```"
    (folder / "basics.md").write_text(f"# Basics\n\n{prose}\n\n{quiz(2)}\n\n{fence_of('python')}")
    site.run("import", folder)
    register(new_page(), site, lms)

    teacher = new_page()
    frame = framed(teacher, lms, lms.login_url("tess", roles=[TEACHER]))
    demo = frame.locator("form", has=frame.get_by_role("heading", name="Demo"))
    demo.get_by_text("Modules and lessons").click()
    button(demo, "Basics").click()
    expect(frame.locator("body")).to_have_text("Added Basics")
    [link] = lms.links

    learner = new_page()
    frame = framed(learner, lms, lms.login_url("ada", link, full_name="Ada Lovelace"))
    frame.get_by_label("Right 1").check()
    assert not learner.frames[1].evaluate(KEEPS_PLAIN_COOKIE)
    use_the_lessons_links_and_buttons(learner, frame)
    # A launch in a second tab begins a new session under the first.
    learner.context.clear_cookies()
    second_tab = learner.context.new_page()
    expect(framed(second_tab, lms, lms.login_url("ada", link)).locator("h1")).to_have_text("Basics")
    second_tab.close()
    frame.get_by_label("Wrong 2a").check()
    button(frame, "Submit").click()
    expect(frame.locator("#p-quiz-status")).to_contain_text("1 of 2")
    assert "You solved the lab" in press(frame, "Check", DOUBLE)

    learner.frames[1].goto(f"{site.url}/playground/?scenario=apps")
    button(frame, "Send").click()
    app = frame.frame_locator("iframe")
    button(app, "Q3").click()
    expect(app.get_by_role("heading")).to_have_text("Books lent in Q3")

    wait_until(lambda: lms.gradebook() == {"Basics": {"ada": 50}})
    frame = framed(teacher, lms, lms.login_url("tess", link, roles=[TEACHER]))
    expect(frame.locator("h1")).to_have_text("Basics")
    teacher.frames[1].goto(f"{site.url}/teach/demo/")
    expect(frame.get_by_role("link", name="Bob").first).to_be_visible()
    frame.get_by_role("link", name="LMS").click()
    frame.get_by_role("link", name="Autumn").click()
    expect(frame.locator("#columns tr").last).to_have_text(re.compile(r"Basics\s*1\s*0\s*0"))

    learner.frames[1].evaluate("document.querySelector('[action$=\"/logout/\"]').requestSubmit()")
    expect(learner.frame_locator("iframe").locator("h1")).to_have_text("You are signed out")

    # In a tab of its own, on a phone.
    phone = new_page(viewport={"width": 360, "height": 740}, color_scheme="dark")
    phone.goto(lms.login_url("ada", link))
    expect(phone.locator("#p-quiz-status")).to_contain_text("1 of 2")
    for who, about, heading in [
        ("tess", {"roles": [TEACHER]}, "Choose what to link"),
        ("tess", {"roles": [TEACHER], "link": link, "course": "spring"}, "Which class is this?"),
        ("eve", {"link": link, "email_address": "root@example.com"}, "Connect your account"),
    ]:
        phone.goto(lms.login_url(who, **about))
        expect(phone.locator("h1")).to_have_text(heading)
        assert_accessible(phone)
        assert_no_sideways_scroll(phone)


def test_a_restored_site_has_the_same_keys(site, lms, new_page, tmp_path):
    page = new_page()
    register(page, site, lms)
    before = page.request.get(f"{site.url}/lti/jwks/").json()
    site.run("backup", tmp_path / "site.zip")
    site.stop()

    restored = Site(tmp_path / "restored")
    restored.run("restore", tmp_path / "site.zip")

    with restored:
        assert page.request.get(f"{restored.url}/lti/jwks/").json() == before
    assert len(before["keys"]) == 1
