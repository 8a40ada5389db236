import re

import pytest
from playwright.sync_api import expect

from playground.diagram import link_to
from playground.labs.blocks import read_block
from playground.protocol import TASKS
from playground.setups.catalogue import SCENARIOS
from playground.setups.setup import Setup
from tests.content.course import LESSONS
from tests.factories import make_lesson
from tests.harness.browser import assert_accessible, assert_no_sideways_scroll
from tests.playground.test_labs import SOURCE, fenced

pytestmark = pytest.mark.usefixtures("sandbox", "live_server")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def send(page):
    """Press "Send", and return the new run."""
    count = page.locator(".pg-run").count()
    press(page, "Send")
    expect(page.locator(".pg-run")).to_have_count(count + 1)
    return page.locator(".pg-run").first


def test_history_and_typed_arguments_survive_until_cleared(page):
    page.goto("/playground/")
    request, arguments = page.get_by_label("Request"), page.get_by_label("Arguments")
    request.select_option("tools/call add")
    for typed in ['{"a": 1, "b": 1}', '{"a": 10}', '{"a": 2, "b": 3 }']:
        arguments.fill(typed)
        send(page)
    request.select_option("tools/call greet")
    expect(arguments).to_have_value('{"name": "Ada"}')
    request.select_option("")
    expect(page.get_by_label("Tool, prompt or URI")).to_have_value("greet")

    page.reload()
    request.select_option("tools/call add")
    expect(arguments).to_have_value('{"a": 2, "b": 3 }')
    page.reload()

    results = page.locator(".pg-rows > li:last-child .pg-gist")
    expect(results).to_have_text(["“5”", "“13”", "“2”"])
    send(page)
    expect(results).to_have_text(["“5”", "“5”", "“13”", "“2”"])
    press(page, "Clear history")
    page.reload()
    expect(arguments).to_have_value('{"a": 2, "b": 3 }')
    expect(page.locator(".pg-run")).to_have_count(0)


def test_history_is_gone_for_the_next_person(page, sign_in, learner, course):
    lesson = make_lesson(course, body=fenced("call: greet\n"))
    sign_in(page, learner)
    for address in ("/playground/", lesson.get_absolute_url()):
        page.goto(address)
        page.get_by_label("Arguments").fill('{"name": "Private"}')
        send(page)
    page.reload()
    expect(page.locator(".pg-run")).to_have_count(1)

    page.context.clear_cookies()
    page.reload()

    expect(page.locator(".pg-run")).to_have_count(0)
    expect(page.get_by_label("Arguments")).to_have_value("")
    assert "Private" not in page.evaluate("JSON.stringify(localStorage)")


FILL_STORAGE = """() => {
  const runs = (time) => JSON.stringify([[time, "x".repeat(200_000)]]);
  localStorage["playground:visitor:recent:runs"] = runs("1700000000000");
  localStorage["playground:visitor:stale:runs"] = runs("1600000000000");
  for (let size = 2 ** 22; size > 1; size /= 2) {
    try { localStorage[`filler ${size}`] = "x".repeat(size); } catch {}
  }
}"""


def test_full_storage_costs_only_the_stalest_playground_its_runs(page):
    page.goto("/playground/?scenario=call-tool")
    page.evaluate(FILL_STORAGE)

    send(page)

    kept = page.evaluate("Object.keys(localStorage).filter((key) => key.endsWith(':runs'))")
    assert sorted(key.split(":")[2] for key in kept) == ["recent", "workbench"]


def test_block_shows_what_it_is_about_and_unfolds_what_was_changed(page, course):
    page.goto(make_lesson(course, body=fenced(SOURCE)).get_absolute_url())
    boxes = page.get_by_role("checkbox")
    expect(boxes).to_have_count(1)
    expect(boxes).to_have_accessible_name("Tasks")

    page.get_by_text("More options").click()
    page.get_by_role("group", name="The server has").get_by_label("Tasks").uncheck()
    page.reload()

    expect(
        page.get_by_role("group", name="The server has").get_by_label("Tasks")
    ).not_to_be_checked()


def test_server_s_question_takes_the_focus_from_send(page):
    page.goto("/playground/?scenario=elicitation")
    send(page)

    page.keyboard.press("Tab")

    expect(page.get_by_label("Your name")).to_be_focused()


def test_two_tabs_keep_each_other_s_runs(page):
    other = page.context.new_page()
    for tab, scenario in [(page, "fallback"), (other, "tool-error")]:
        tab.goto(f"/playground/?scenario={scenario}")
    send(page)
    send(other)

    page.reload()

    expect(page.locator(".pg-verdict > b")).to_have_text(["Tool error", "Fell back to core"])


def test_task_is_polled_answered_and_finished_by_keyboard(page):
    page.goto("/playground/?scenario=task-input")
    page.get_by_label("Arguments").fill('{"confirm": true, "seconds": 0}')
    page.keyboard.press("Control+Enter")

    page.locator(".pg-ask input").press("Space")
    assert_accessible(page)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")

    expect(page.locator(".pg-live")).to_contain_text("which has now completed")
    expect(page.locator(".pg-rows")).to_contain_text('"overwrite": true')
    expect(page.locator(".pg-run > summary")).to_be_focused()


def test_task_can_be_cancelled_after_a_reload_or_while_it_is_watched(page):
    page.goto("/playground/?scenario=task-cancel")
    run = send(page)
    page.reload()
    press(page, "Cancel the task")
    expect(run).to_contain_text("was then cancelled")

    page.get_by_text("More options").click()
    page.get_by_label("Follow a task").select_option("listen")
    send(page)
    # The stream is still open, so this event was shown as it came.
    expect(run.locator(".pg-event").last).to_contain_text("task working")
    press(page, "Cancel the task")
    expect(run).to_contain_text("was then cancelled")


def test_raw_mode_goes_there_and_back(page):
    page.goto("/playground/?scenario=call-tool")
    page.get_by_label("Arguments").fill("{oops")
    press(page, "Edit as raw")
    expect(page.locator(".pg-error")).to_contain_text("Arguments: this is not JSON")
    page.get_by_label("Arguments").fill('{"a": 40}')
    press(page, "Edit as raw")

    headers = page.get_by_label("Headers")
    headers.fill(headers.input_value().replace("Mcp-Name: add", "Mcp-Name: greet"))
    expect(send(page).locator(".pg-why")).to_contain_text("header says greet")
    press(page, "Back to the form")
    expect(page.get_by_label("Arguments")).to_have_value('{"a": 40}')

    page.locator(".pg-request summary").first.click()
    page.get_by_role("link", name="Edit and resend").click()
    expect(page.get_by_label("HTTP method")).to_be_focused()
    page.reload()
    expect(headers).to_have_value(re.compile("Mcp-Name: greet"))


REACH = """async (site) => {
  const tries = {
    page: () => parent.document.title,
    cookie: () => document.cookie,
    storage: () => localStorage.length,
    fetch: () => fetch(`${site}/healthz?from=app`, { mode: "no-cors" }),
    image: () => Object.assign(new Image(), { src: `${site}/healthz?from=app` }).decode(),
    popup: () => open(`${site}/healthz?from=app`).closed,
    navigation: () => (top.location = `${site}/healthz?from=app`),
  };
  const reached = [origin];
  for (const [name, attempt] of Object.entries(tries)) {
    try { await attempt(); reached.push(name); } catch {}
  }
  return reached;
}"""


def test_app_calls_a_tool_through_the_host_and_reaches_nothing_else(
    page, live_server, console_errors
):
    answered = []
    page.on("response", lambda response: answered.append(response.url))
    page.goto("/playground/?scenario=apps")
    run = send(page)
    app = page.frame_locator("iframe")
    expect(app.get_by_role("heading")).to_have_text("Books lent in Q1")
    app.get_by_role("button", name="Q3").click()
    expect(app.get_by_role("heading")).to_have_text("Books lent in Q3")
    titles = run.locator(".pg-rows summary > b")
    expect(titles).to_contain_text(
        ["resources/read", "ui/initialize", "tool-result", "tools/call", "chart_data", "result"]
    )
    assert console_errors == []
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    page.evaluate("dispatchEvent(new Event('themechange'))")
    expect(app.locator("html")).to_have_css("color-scheme", "dark")

    assert page.frames[1].evaluate(REACH, live_server.url) == ["null"]
    assert not [url for url in answered if "from=app" in url]
    console_errors.clear()

    press(page, "Close the app")
    expect(page.locator("iframe")).to_have_count(0)
    expect(titles).to_contain_text(["ui/resource-teardown", "result"])


@pytest.mark.parametrize("way", [{"version": "2025-11-25"}, {"meta": {"progressToken": 1}}])
def test_app_appears_in_a_session_and_after_a_stream(page, way):
    page.goto(link_to(SCENARIOS["apps"].keys | way))
    run = send(page)

    app = page.frame_locator("iframe")
    app.get_by_role("button", name="Q3").click()

    expect(app.get_by_role("heading")).to_have_text("Books lent in Q3")
    expect(run.locator(".pg-lanes b")).to_have_text(["App", "Client", "Server"])


def test_raw_form_keeps_its_way_to_a_token_through_a_reload(page):
    page.goto("/playground/?scenario=enterprise-auth")
    press(page, "Edit as raw")
    expect(page.get_by_label("Headers")).to_have_value(re.compile("Bearer {token}"))

    page.reload()

    expect(page.locator(".pg-blanks")).to_be_visible()
    expect(send(page)).to_contain_text("You are employee")


def test_raw_labs_and_a_request_s_code_fit_a_phone(new_page, live_server, course):
    raw = [
        b.source
        for lesson in LESSONS.values()
        for b in lesson.playgrounds
        if Setup.from_keys(read_block(b.source).keys).raw
    ]
    lesson = make_lesson(course, body="".join(map(fenced, raw)))
    page = new_page(base_url=live_server.url, viewport={"width": 360, "height": 740})
    page.goto(lesson.get_absolute_url())
    assert_no_sideways_scroll(page)
    is_whole = "box => box.scrollHeight <= box.clientHeight && box.scrollWidth <= box.clientWidth"
    assert [box.evaluate(is_whole) for box in page.locator(".pg textarea").all()] == [True] * 6

    run = send(page.locator(".pg").first)
    run.locator(".pg-request summary").first.click()
    run.get_by_role("link", name="Show the code").click()
    run.get_by_text("TypeScript", exact=True).click()

    expect(run.get_by_text("await fetch(")).to_be_visible()
    assert_no_sideways_scroll(page)
    assert_accessible(page)
    run.get_by_role("link", name="Hide the code").click()
    expect(run.locator(".pg-code")).to_have_count(0)


def test_lab_in_a_lesson_on_a_dark_phone(new_page, live_server, course):
    lesson = make_lesson(course, body=fenced(SOURCE) + fenced("scenario: client-credentials\n"))
    phone = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark"}
    page = new_page(base_url=live_server.url, **phone)
    page.goto(lesson.get_absolute_url())
    lab, other = page.locator(".pg").all()

    expect(send(lab)).to_contain_text("Step 1 of 2 is done.")
    lab.locator(f"[name=client][value='{TASKS}']").check()
    expect(send(lab)).to_contain_text("You solved the lab.")
    expect(lab.locator(".pg-met")).to_have_count(2)
    press(lab, "Cancel the task")
    send(other)
    press(other, "Open all messages")

    assert_no_sideways_scroll(page)
    assert_accessible(page)


def test_second_press_of_send_waits_its_turn_only_if_the_request_has_changed(page):
    held = []
    page.goto("/playground/?scenario=call-tool")
    page.route("**/playground/send/", lambda route: held.append(route), times=1)

    press(page, "Send")
    press(page, "Send")
    page.get_by_label("Arguments").fill('{"a": 40, "b": 2}')
    press(page, "Send")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()

    expect(page.locator(".pg-run").first).to_contain_text("“42”")
    expect(page.locator(".pg-form")).not_to_have_class(re.compile("htmx-request"))
    assert page.locator(".pg-run").count() == 2


def test_double_click_does_not_undo_itself(page):
    page.goto("/playground/?scenario=call-tool")
    toggle = send(page).locator("[data-pg=expand]")

    for clicks in 1, 2:
        toggle.dispatch_event("click", {"detail": clicks})

    expect(toggle).to_have_text("Close all messages")
