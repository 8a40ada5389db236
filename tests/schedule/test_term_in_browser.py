"""A whole term in a browser, with a moving clock.

Berlin's clocks go forward on 30 March 2031, between the first two weeks. New York's already have.
"""

import csv

import pytest
from playwright.sync_api import expect

from tests.factories import give_role, lesson_source, make_lesson, make_user, publish, quiz
from tests.teaching.school import enrol

pytestmark = pytest.mark.slow

BERLIN, NEW_YORK = "Europe/Berlin", "America/New_York"
MIDTERM = "quiz: {minutes: 60, attempts: 1, weight: 60}"
# Worked out by hand. Each week counts 20 and the midterm 60, as it is marked after the regrade.
GRADES = {
    "Ann": 90,  # 20 x 2/2 + 20 x 1/2 + 60 x 4/4
    "Bo": 40,  # 20 x 1/2 + nothing + 60 x 2/4
    "Cy": 70,  # 20 x 2/2 + 20 x 2/2 + 60 x 2/4
    "Di": 20,  # 20 x 0/2 + 20 x 2/2 + nothing
}


@pytest.fixture
def visit(page, sign_in):
    def go(user, address):
        sign_in(page, user)  # afresh, since a term outlasts a session
        page.goto(address)

    return go


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def shows(page, text):
    expect(page.locator("main")).to_contain_text(text)


def pick(page, *choices):
    for choice in choices:
        with page.expect_response("**/quiz/save/"):
            page.get_by_label(choice, exact=True).check()


def hand_in(page, choices, result):
    pick(page, *choices)
    press(page, "Submit")
    expect(page.locator("#p-quiz-status")).to_contain_text(result)


def set_schedule(page, zone):
    page.get_by_role("link", name="Set a schedule").click()
    page.get_by_label("Time zone").select_option(zone)
    page.get_by_label("Opens: the quiz in Midterm").fill("2031-04-09T10:00")
    page.get_by_label("Closes: the quiz in Midterm").fill("2031-04-09T12:00")
    page.get_by_label("Every week from").fill("2031-03-24T09:00")
    page.get_by_label("Also close each quiz").check()
    press(page, "Fill in the weeks and save")
    expect(page.get_by_label("Opens: Week 3")).to_have_value("2031-04-07T09:00")


def test_a_term_from_the_first_week_to_the_grades(
    live_server, page, visit, clock, course, instructor
):
    weeks = [course.modules.create(title=f"Week {n}", position=n) for n in (1, 2, 3)]
    make_lesson(course, "One", quiz(2), module=weeks[0])
    make_lesson(course, "Two", quiz(2), module=weeks[1])
    midterm = make_lesson(course, "Midterm", quiz(4), MIDTERM, module=weeks[2])
    east, west = course.classes.create(name="East"), course.classes.create(name="West")
    tutor = give_role(make_user("tutor"), course, "instructor", west)
    ann, bo = enrol(east, "ann"), enrol(east, "bo", time_zone="Asia/Tokyo")
    cy, di = enrol(west, "cy"), enrol(west, "di")
    one, two, exam = (f"/courses/demo/{slug}/" for slug in ("one", "two", "midterm"))

    def take(learner, address, *choices, result):
        visit(learner, address)
        if address == exam:
            press(page, "Start")
        hand_in(page, choices, result)

    visit(instructor, f"/teach/demo/classes/{east.pk}/")
    set_schedule(page, BERLIN)
    visit(tutor, f"/teach/demo/classes/{west.pk}/")
    set_schedule(page, NEW_YORK)
    visit(instructor, f"/teach/demo/learners/{bo.pk}/")
    page.get_by_role("link", name="Their own times").click()
    page.get_by_label("Closes: the quiz in Midterm").fill("2031-04-10T12:00")
    press(page, "Save their times")
    shows(page, "The times are saved.")

    # The first week opens at 08:00 UTC in Berlin, and five hours later in New York.
    clock("2031-03-24 07:50")
    visit(bo, one)
    shows(page, "opens on Mon 24 Mar 2031, 17:00 JST")
    clock("2031-03-24 08:00")
    take(ann, one, "Right 1", "Right 2", result="2 of 2")
    take(bo, one, "Right 1", "Wrong 2a", result="1 of 2")
    visit(cy, one)
    shows(page, "opens on Mon 24 Mar 2031, 09:00 EDT")
    clock("2031-03-24 13:00")
    take(cy, one, "Right 1", "Right 2", result="2 of 2")
    take(di, one, "Wrong 1a", "Wrong 2a", result="0 of 2")

    # The second opens at 07:00 UTC, which is still 09:00 in Berlin.
    clock("2031-03-31 06:50")
    visit(bo, two)
    shows(page, "opens on Mon 31 Mar 2031, 16:00 JST")
    clock("2031-03-31 07:00")
    take(ann, two, "Right 1", "Wrong 2a", result="1 of 2")
    clock("2031-03-31 13:00")
    take(cy, two, "Right 1", "Right 2", result="2 of 2")
    take(di, two, "Right 1", "Right 2", result="2 of 2")

    clock("2031-04-09 10:00", BERLIN)
    visit(bo, two)
    shows(page, "You made no attempt.")
    take(ann, exam, "Right 1", "Right 2", "Right 3", "Wrong 4a", result="3 of 4")
    shows(page, "hidden until the quiz has closed for everyone")

    clock("2031-04-09 11:30", NEW_YORK)
    visit(cy, exam)
    press(page, "Start")
    expect(page.get_by_role("timer")).to_contain_text("29:")
    pick(page, "Right 1", "Wrong 4a")
    clock("2031-04-09 11:50", NEW_YORK)
    visit(tutor, f"/teach/demo/classes/{west.pk}/sitting/midterm/")
    expect(page.locator("#seats tbody tr")).to_contain_text(["Gone quiet", "Not started"])
    clock("2031-04-09 12:00", NEW_YORK)
    visit(cy, exam)
    expect(page.locator("#p-quiz-status")).to_contain_text("1 of 4")
    assert "ZEBRA" not in page.content()

    clock("2031-04-10 11:00", BERLIN)
    take(bo, exam, "Right 1", "Wrong 2a", "Right 3", "Right 4", result="3 of 4")
    clock("2031-04-10 12:00", BERLIN)
    visit(ann, exam)
    shows(page, "ZEBRA-4")

    corrected = (
        quiz(4).replace("[x] Right 4", "[ ] Right 4").replace("[ ] Wrong 4a", "[x] Wrong 4a")
    )
    publish(midterm, lesson_source("Midterm", corrected, MIDTERM))
    visit(instructor, "/teach/demo/questions/midterm/regrade/")
    press(page, "Apply the regrade")
    page.wait_for_url(lambda url: "/regrade/" not in url)

    sheet = page.request.get("/teach/demo/grades.csv").body().decode("utf-8-sig")
    rows = list(csv.DictReader(sheet.splitlines()))
    for column in "grade", "grade_so_far":
        assert {row["name"]: float(row[column]) for row in rows} == GRADES
    visit(bo, "/courses/demo/-/grade/")
    shows(page, "40%")
