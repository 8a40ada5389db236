"""Exercises in Chromium. Starting Python takes seconds, so each test that does covers much."""

import pytest
from playwright.sync_api import expect

from playground.exercises import jobs
from playground.models import ExerciseWork
from tests.exercises.examples import DOUBLE, SERVER, example_lesson, fence_of
from tests.exercises.pages import STARTING, button, press, shown
from tests.exercises.reaching import assert_reaches_nothing
from tests.factories import make_lesson
from tests.harness.browser import assert_accessible, assert_no_sideways_scroll

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("_runtime", "live_server")]
STARTER = "def double(n):\n    ...\n"


@pytest.fixture
def lesson(course):
    return example_lesson(course, "python", front="require: labs")


@pytest.fixture
def open_lesson(new_page, live_server, lesson, sign_in):
    """Open the lesson on a device that cannot get Python, which these tests do not need."""

    def open_page(user=None):
        page = new_page(base_url=live_server.url)
        page.context.route("**/playground/runtime/", lambda route: route.abort())
        if user:
            sign_in(page, user)
        page.goto(lesson.get_absolute_url())
        return page

    return open_page


def test_a_learner_on_a_phone_writes_a_server_by_keyboard(
    new_page, live_server, course, learner, sign_in
):
    page = new_page(base_url=live_server.url, viewport={"width": 360, "height": 740})
    sign_in(page, learner)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(example_lesson(course, "server", front="require: labs").get_absolute_url())
    code = page.get_by_label("Your code")
    code.focus()
    page.keyboard.press("Tab")
    expect(page.get_by_label("Method")).to_be_focused()
    assert not [url for url in asked if "/playground/" in url]

    code.focus()
    for key in "Control+Home", *["ArrowDown"] * 3:
        page.keyboard.press(key)
    page.keyboard.type('@mcp.tool()\ndef add(a: int, b: int) -> int:\n"Add."\nreturn a + c')
    page.keyboard.press("Control+Enter")
    assert 'File "server.py", line 7, in add' in shown(page)
    expect(page.locator(".pg-verdict")).to_contain_text("Tool error")
    assert_accessible(page)
    assert_no_sideways_scroll(page)

    for key in "Backspace", "b", "Control+Shift+Enter":
        page.keyboard.press(key)
    assert "You solved the lab" in shown(page)
    assert_accessible(page)
    for key in "Escape", "Tab":
        page.keyboard.press(key)
    expect(page.get_by_label("Method")).to_be_focused()
    button(page, "Mark as complete").click()
    expect(page.locator("#p-outline")).to_contain_text("1 of 1")
    assert "return a + b" in learner.exercise_work.get().code


def test_code_reaches_nothing_and_cannot_hold_the_page(
    page, live_server, lesson, learner, sign_in, console_errors, monkeypatch
):
    sign_in(page, learner)
    page.goto(lesson.get_absolute_url())

    assert_reaches_nothing(lambda code: press(page, "Run", code), live_server.url)
    assert all("Content Security Policy" in error for error in console_errors)
    console_errors.clear()

    markup = "<img src=x onerror=alert(1)>"
    assert press(page, "Run", f"print({markup!r})\nraise ValueError({markup!r})").count(markup) > 1
    expect(page.locator(".ex img")).to_have_count(0)
    assert "MemoryError" in press(page, "Run", "bytearray(1_100_000_000)")
    assert "never happen" in press(page, "Run", "import asyncio as a\na.run(a.Event().wait())")

    page.get_by_label("Your code").fill("while True:\n    print('again')")
    button(page, "Run").click()
    expect(page.get_by_label("Output")).to_contain_text("There is more output")
    button(page, "Show a hint").click()
    button(page, "Stop").click()
    expect(page.locator(".ex [role=status]")).to_have_text("Stopped.")

    flood = "import js\nwhile True:\n    js.postMessage(1)"
    assert "too many messages" in press(page, "Run", flood)

    assert "You solved the lab" in press(page, "Check", DOUBLE)
    monkeypatch.setattr(jobs, "SECONDS", 0.5)
    assert "was stopped" in press(page, "Check", "while True: pass")


def test_code_from_a_link_waits_for_run_and_the_old_code_can_come_back(page):
    page.context.grant_permissions(["clipboard-read"])
    page.goto("/playground/")
    page.get_by_role("link", name="Your server").click()
    page.context.route("**/playground/runtime/", lambda route: route.abort())
    page.get_by_label("Your code").fill(f"{SERVER}print('it ran')")
    page.get_by_label("Name or URI").fill("add")
    page.get_by_label("Arguments").fill('{"a": 20, "b": 22}')
    button(page, "Copy link").click()
    link = page.evaluate("navigator.clipboard.readText()")
    page.get_by_label("Your code").fill("# mine")
    page.context.unroute("**/playground/runtime/")

    other, asked = page.context.new_page(), []
    other.on("request", lambda request: asked.append(request.url))
    other.goto(link, wait_until="networkidle")

    expect(other.get_by_role("status")).to_contain_text("came from a link")
    assert not [url for url in asked if "/exercise/" in url or "/runtime/" in url]
    result = press(other, "Run")
    assert "it ran" in result
    assert "“42”" in result
    button(other, "Undo").click()
    expect(other.get_by_label("Your code")).to_have_value("# mine")


def test_a_visitors_code_is_kept_and_follows_them_into_an_account(open_lesson, learner, sign_in):
    page = open_lesson()
    code = page.get_by_label("Your code")
    code.fill(DOUBLE)
    button(page, "Reset").click()
    page.reload()
    expect(code).to_have_value(STARTER)
    button(page, "Undo").click()

    sign_in(page, learner)
    page.reload()

    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    expect(open_lesson(learner).get_by_label("Your code")).to_have_value(DOUBLE)


def test_two_devices_do_not_write_over_each_other(open_lesson, learner):
    first, second = open_lesson(learner), open_lesson(learner)
    first.get_by_label("Your code").fill("# first")
    expect(first.get_by_text("Saved", exact=True)).to_be_visible()

    second.get_by_label("Your code").fill("# second")
    expect(second.get_by_text("Your account has other code")).to_be_visible()
    assert ExerciseWork.objects.get().code == "# first"
    button(second, "Keep this code").click()
    expect(second.get_by_text("Saved", exact=True)).to_be_visible()
    assert ExerciseWork.objects.get().code == "# second"

    button(second, "Undo").click()
    expect(second.get_by_label("Your code")).to_have_value("# first")


def test_code_typed_while_the_site_is_away_survives_a_reload(open_lesson, learner):
    page = open_lesson(learner)
    page.context.route("**/exercise/save/", lambda route: route.abort())
    page.get_by_label("Your code").fill(DOUBLE)
    expect(page.get_by_text("Not saved to your account")).to_be_visible()
    assert "Python could not be downloaded" in press(page, "Run")

    page.reload()
    expect(page.get_by_label("Your code")).to_have_value(DOUBLE)
    page.context.unroute("**/exercise/save/")
    page.get_by_label("Your code").press("End")
    page.keyboard.type(" ")

    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert "2 * n" in ExerciseWork.objects.get().code


def test_hints_come_one_at_a_time_and_the_solution_waits(open_lesson):
    page = open_lesson()

    button(page, "Show a hint").click()
    expect(page.get_by_text("Hint 1 of 2")).to_be_visible()
    expect(page.get_by_text("Hint 2 of 2")).to_be_hidden()
    button(page, "Show another hint").click()
    expect(page.get_by_text("Hint 2 of 2")).to_be_visible()

    button(page, "Show the solution").click()
    expect(page.get_by_text("Check your code 3 more times")).to_be_visible()
    button(page, "Check").click()
    expect(page.get_by_text("Check your code 3 more times")).to_be_hidden()


def test_the_editor_indents_and_the_browsers_undo_follows(open_lesson):
    page = open_lesson()
    code = page.get_by_label("Your code")
    code.fill("")

    page.keyboard.type("if a:\nb\n")
    page.keyboard.press("Backspace")
    page.keyboard.type("c")
    expect(code).to_have_value("if a:\n    b\nc")
    for key in "Control+a", "Tab":
        page.keyboard.press(key)
    expect(code).to_have_value("    if a:\n        b\n    c")
    page.keyboard.press("Control+z")
    expect(code).to_have_value("if a:\n    b\nc")
    for key in "Control+a", "Shift+Tab":
        page.keyboard.press(key)
    expect(code).to_have_value("if a:\nb\nc")


def test_an_author_tries_an_exercise_as_they_write_it(page, course, author, sign_in):
    make_lesson(course, "Draft")
    sign_in(page, author)
    page.goto("/author/demo/lessons/draft/")

    page.locator("[name=source]").first.fill(f"# Draft\n\n{fence_of('python')}")

    expect(button(page, "Check")).to_be_visible(timeout=STARTING)
    assert "You solved the lab" in press(page, "Check", DOUBLE)
    assert not author.lab_attempts.exists()


def test_many_lines_that_arrive_together_are_coloured_once(open_lesson):
    page = open_lesson()
    paints = """async () => {
      const copy = document.querySelector(".ex-editor pre");
      let paints = 0;
      const observer = new MutationObserver((changes) => (paints += changes.length));
      observer.observe(copy, {childList: true});
      document.querySelector(".ex-editor textarea").select();
      document.execCommand("insertText", false, "x = 1\\n".repeat(40));
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
      return [paints, copy.children.length];
    }"""
    page.get_by_label("Your code").focus()

    assert page.evaluate(paints) == [1, 41]


def test_the_editor_follows_the_caret_past_its_edges(open_lesson):
    page = open_lesson()
    page.get_by_label("Your code").fill("")
    hidden_parts = """async () => {
      await new Promise(requestAnimationFrame);
      const box = document.querySelector(".ex-editor"), text = box.querySelector("textarea");
      const right = box.scrollWidth - box.clientWidth - box.scrollLeft;
      const below = box.scrollHeight - box.clientHeight - box.scrollTop;
      return [right < 50, below < 30, text.scrollLeft + text.scrollTop];
    }"""

    page.keyboard.insert_text("x = 1\n" * 60 + "y" * 150)
    assert page.evaluate(hidden_parts) == [True, True, 0]
    page.keyboard.type("\n\n\n" + "z" * 160)
    assert page.evaluate(hidden_parts) == [True, True, 0]


def test_double_click_shows_one_hint(open_lesson):
    page = open_lesson()

    for clicks in 1, 2:
        page.locator("[data-ex=hint]").dispatch_event("click", {"detail": clicks})

    expect(page.locator(".ex-hint:visible")).to_have_count(1)


def test_a_refused_request_has_its_code_set_as_code(page):
    page.context.route("**/playground/runtime/", lambda route: None)
    page.goto("/playground/server/")
    page.get_by_label("Extensions that the client declares").fill('{"<loud>": {}}')

    press(page, "Run")

    expect(page.locator(".ex-result .notice code").first).to_have_text("<loud>")
