"""The main flows in Firefox, at a plain-HTTP address that is not localhost, as in a classroom."""

import shutil

import pytest
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.exercises.examples import SERVER, example_lesson
from tests.exercises.reaching import assert_reaches_nothing
from tests.factories import PASSWORD, make_lesson, quiz
from tests.harness.site import free_port, wait_until

HOST = "classroom.test"


@pytest.fixture
def firefox(tmp_path):
    browser = Marionette(
        bin=shutil.which("firefox-esr") or shutil.which("firefox"),
        port=free_port(),
        headless=True,
        gecko_log=str(tmp_path / "firefox.log"),
        prefs={"network.dns.localDomains": HOST},
    )
    browser.start_session()
    yield browser
    browser.quit()
    browser.cleanup()


def find(firefox, selector):
    return firefox.find_element("css selector", selector)


def press(firefox, action, code=None):
    if code is not None:
        firefox.execute_script("document.querySelector('[name=code]').value = arguments[0]", [code])
    find(firefox, f"[data-ex={action}]").send_keys(Keys.ENTER)
    wait_until(lambda: not find(firefox, "[data-ex=stop]").is_enabled(), seconds=120)
    return f"{find(firefox, '.ex-output').text}\n{find(firefox, '.ex-result').text}"


@pytest.mark.usefixtures("_runtime")
def test_firefox_solves_an_exercise_confines_it_and_stops_it(
    firefox, live_server, course, settings
):
    settings.ALLOWED_HOSTS = [HOST]
    site = live_server.url.replace("127.0.0.1", HOST)
    firefox.navigate(site + example_lesson(course, "python").get_absolute_url())
    assert not firefox.execute_script("return isSecureContext")

    find(firefox, "[name=code]").clear()
    find(firefox, "[name=code]").send_keys("def double(n):", Keys.ENTER, "return 2 * n")
    assert "You solved the lab" in press(firefox, "check")
    assert_reaches_nothing(lambda code: press(firefox, "run", code), site)
    assert "was stopped" in press(firefox, "run", "while True: print('again')")

    firefox.navigate(site + example_lesson(course, "server").get_absolute_url())
    assert "You solved the lab" in press(firefox, "check", SERVER)


def shows(firefox, selector, text):
    script = "return document.querySelector(arguments[0])?.innerText"
    # While one page gives way to the next, a script returns nothing.
    wait_until(lambda: text in (firefox.execute_script(script, [selector]) or ""), seconds=30)
    wait_until(lambda: firefox.execute_script("return document.readyState") == "complete")


def test_firefox_signs_in_searches_takes_a_quiz_and_keeps_its_theme(
    firefox, live_server, course, learner, settings
):
    settings.ALLOWED_HOSTS = [HOST]
    site = live_server.url.replace("127.0.0.1", HOST)
    make_lesson(course, body=f"## Errors\n\nIt is -32021.\n\n{quiz(1)}")
    firefox.set_window_rect(width=1280, height=900)
    firefox.navigate(f"{site}/accounts/login/")
    find(firefox, "[name=login]").send_keys(learner.email)
    find(firefox, "[name=password]").send_keys(PASSWORD, Keys.ENTER)
    shows(firefox, ".shelf", "Demo")

    find(firefox, ".i-moon").click()
    find(firefox, ".brand").send_keys("/")
    find(firefox, "#p-search input").send_keys("what is -32021?")
    shows(firefox, "#p-hits", "Errors")
    find(firefox, "#p-hits a").click()
    shows(firefox, "h1", "Tools")
    assert find(firefox, "body").value_of_css_property("background-color") == "rgb(22, 24, 29)"

    firefox.find_element("xpath", "//label[contains(., 'Right 1')]").click()
    firefox.find_element("xpath", "//button[normalize-space() = 'Submit']").click()
    shows(firefox, "#p-quiz-status", "1 of 1")
    find(firefox, "#p-mark").click()
    shows(firefox, "#p-outline", "1 of 1 complete")


def click(firefox, selector):
    """By the keyboard, since a scrolled control may lie under the header."""
    control = find(firefox, selector)
    control.send_keys(" " if control.tag_name == "input" else Keys.ENTER)


@pytest.mark.usefixtures("sandbox")
def test_firefox_signs_up_sends_a_request_and_sits_an_exam_in_arabic(
    firefox, live_server, course, settings
):
    settings.ALLOWED_HOSTS = [HOST]
    site = live_server.url.replace("127.0.0.1", HOST)
    exam = make_lesson(course, "Exam", quiz(2), "quiz: {minutes: 10}")
    firefox.navigate(f"{site}/accounts/signup/?next=/playground/")
    find(firefox, "[name=email]").send_keys("new@example.com")
    find(firefox, "[name=password1]").send_keys(PASSWORD, Keys.ENTER)
    shows(firefox, "h1", "Playground")
    click(firefox, ".pg-actions .primary")
    shows(firefox, ".pg-run", "200 OK")

    firefox.navigate(f"{site}/accounts/language/?next={exam.get_absolute_url()}")
    click(firefox, "[value=ar]")
    click(firefox, "main .primary")
    shows(firefox, "html[dir=rtl] h1", "Exam")
    click(firefox, "[name=start]")
    shows(firefox, ".clock", "9:5")
    firefox.find_element("xpath", "//label[contains(., 'Right 1')]/input").send_keys(" ")
    shows(firefox, ".clock", "تم الحفظ")
    firefox.refresh()
    click(firefox, "#p-submit")
    shows(firefox, "#p-confirm", "2")
    click(firefox, "[name=anyway]")
    shows(firefox, ".score", "1 من 2")

    firefox.navigate(f"{site}/review/")
    firefox.find_element("xpath", "//label[contains(., 'Right 2')]/input").send_keys(" ")
    click(firefox, "#p-quiz button")
    shows(firefox, ".question.good", "Right 2")
