"""A new instructor's first week, in Chromium."""

import csv

from playwright.sync_api import expect

from teaching.simulation import add_simulated_class
from tests.factories import PASSWORD, lesson_source, make_lesson, publish, quiz
from tests.formats.workbooks import xlsx
from tests.harness.browser import assert_accessible, assert_no_sideways_scroll
from tests.teaching.school import enrol

SPEAKS_FIRST = "<quiz>\nWho speaks first?\n- [{}] The server\n- [{}] The client\n</quiz>"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("main").get_by_role("link", name=name).first.click()


def answer_the_quiz(page):
    follow(page, "Tools")
    page.get_by_label("The client").check()
    press(page, "Submit")
    expect(page.get_by_role("status").filter(has_text="0 of 1")).to_be_visible()


def test_from_a_new_class_to_a_regraded_download(
    course, instructor, live_server, page, new_page, sign_in
):
    course.access = "invited"
    course.save()
    lesson = make_lesson(course, body=SPEAKS_FIRST.format("x", " "))
    sign_in(page, instructor)
    page.goto("/")
    page.get_by_role("link", name="Teach", exact=True).click()
    follow(page, "Create a class")
    page.get_by_label("Class name").fill("Spring")
    press(page, "Create class")
    join_link = page.get_by_label("Join link").input_value()
    page.get_by_label("Learners").fill("Bo Example, bo@example.com")
    press(page, "Check the list")
    press(page, "Invite 1 person")
    invitation = page.locator(".slip code").inner_text()

    ann, bo = new_page(), new_page()
    ann.goto(join_link)
    follow(ann, "Sign up to join")
    ann.get_by_label("Name").fill("Ann Example")
    ann.get_by_label("Email").fill("ann@example.com")
    ann.get_by_label("Password").fill(PASSWORD)
    press(ann, "Sign up")
    press(ann, "Join the class")
    answer_the_quiz(ann)
    bo.goto(invitation)
    assert_accessible(bo)
    bo.get_by_label("Password").fill(PASSWORD)
    press(bo, "Make my account and join")
    answer_the_quiz(bo)

    follow(page, "Questions")
    expect(page.get_by_text("Most learners pick B: check the key")).to_be_visible()
    follow(page, "Tools, question 1")
    publish(lesson, lesson_source("Tools", SPEAKS_FIRST.format(" ", "x")))
    follow(page, "Regrade")
    expect(page.get_by_role("heading", name="2 attempts would change")).to_be_visible()
    assert_accessible(page)
    page.evaluate("addEventListener('submit', (event) => event.preventDefault(), {once: true})")
    press(page, "Apply the regrade")  # held back, as by a slow server
    expect(page.get_by_role("button", name="Regrading…")).to_be_visible()
    page.reload()
    press(page, "Apply the regrade")
    expect(page.get_by_text("Regraded. 2 attempts changed.")).to_be_visible()
    ann.reload()
    expect(ann.get_by_role("status").filter(has_text="1 of 1")).to_be_visible()

    follow(page, "Overview")
    page.get_by_role("searchbox").fill("bo@")
    expect(page.get_by_role("status")).to_have_text("1 learner")
    expect(page.locator("#results tbody th a")).to_have_text(["Bo Example"])
    assert "q=bo" in page.url
    with page.expect_download() as download:
        follow(page, "Download progress")
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [(row["name"], row["class"], row["mean_score"]) for row in rows] == [
        ("Ann Example", "Spring", "100"),
        ("Bo Example", "Spring", "100"),
    ]


def test_every_page_is_accessible_and_fits_a_phone(
    course, red, instructor, live_server, page, sign_in
):
    course.topics = {"Basics": 1}
    course.save()
    lesson = make_lesson(course, body=quiz(2), front="topic: Basics\nquiz: {attempts: 2}")
    lesson.published.labs = ["sum"]
    lesson.published.save()
    add_simulated_class(course, 12)
    attempt = lesson.attempts.first()
    reports = ["", "grid/", "questions/", "questions/tools/", "labs/", "readiness/"]
    others = [f"learners/{attempt.learner_id}/", f"classes/{red.pk}/", "people/"]
    sign_in(page, instructor)
    page.set_viewport_size({"width": 360, "height": 740})

    for number, address in enumerate(reports + others):
        page.emulate_media(color_scheme="dark" if number % 2 else "light")
        assert page.goto(f"/teach/demo/{address}").ok
        assert_no_sideways_scroll(page)
        assert_accessible(page)


def test_enter_removes_and_revokes_nothing(course, red, blue, instructor, tutor, page, sign_in):
    ann = enrol(red, "ann")
    course.invitations.create(kind="instructor", email="x@example.com", invited_by=instructor)
    sign_in(page, instructor)
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    page.goto("/teach/demo/people/")
    page.get_by_label("Invitation link for x@example.com").press("Enter")
    page.goto(f"/teach/demo/classes/{red.pk}/")
    page.get_by_label("Join link").press("Enter")
    page.get_by_role("checkbox", name="Ann").check()
    page.keyboard.press("Enter")

    press(page, "Remove ticked learners")

    expect(page.get_by_role("heading", name="Remove 1 learner from Red?")).to_be_visible()
    assert len(sent) == 1
    assert_accessible(page)
    press(page, "Remove 1 learner")
    press(page, "Put back Ann")
    expect(page.get_by_text("Ann is back in Red.")).to_be_visible()
    assert ann.roles.get().course_class == red


def test_a_roster_is_checked_and_confirmed_on_a_phone(red, instructor, page, sign_in):
    sign_in(page, instructor)
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"/teach/demo/classes/{red.pk}/")
    rows = [["A", "B", "C"], ["Ada", "x@example.org", "ada@example.org"]]
    file = {"name": "list.xlsx", "mimeType": "application/zip", "buffer": xlsx(rows)}
    page.get_by_label("Or a spreadsheet").set_input_files(file)
    press(page, "Check the list")

    page.get_by_label("Email address").select_option(label="Column 3 (ada@example.org)")
    press(page, "Read it again")

    expect(page.get_by_role("cell", name="ada@example.org")).to_be_visible()
    assert_accessible(page)
    assert_no_sideways_scroll(page)
    press(page, "Invite 1 person")
    expect(page.locator(".slip")).to_contain_text("Ada ada@example.org")
