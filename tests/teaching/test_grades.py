"""The gradebook and its files."""

import pytest
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from courses.models import Lesson, Role
from learning.models import CertificateRule, Drop, Excusal
from teaching.simulation import add_simulated_class, remove_simulated
from tests.factories import client_of, make_lesson, quiz
from tests.learning.forms import text_of
from tests.teaching.school import complete, csv_rows, enrol, score, soup_of, table

GRADES = "/teach/demo/grades/"


@pytest.fixture
def term(course, red, blue):
    weekly = [make_lesson(course, f"Week {n}", quiz(2)) for n in (1, 2)]
    exams = course.modules.create(title="Exams", position=1)
    exam = make_lesson(course, "Final Score", quiz(2), "quiz: {weight: 60}", exams)
    ann, bo = enrol(red, "ann", name="=Ann"), enrol(blue, "bo")
    Role.objects.filter(user=ann).update(student_id="007")
    for lesson, marks in zip([*weekly, exam], [(1, 1), (1, 0), (1, 0)], strict=True):
        score(ann, lesson, *marks)
    score(bo, weekly[0], 1, 1)
    return ann, bo


def lines(client, name):
    return client.get(f"/teach/demo/{name}.csv").getvalue().decode("utf-8-sig").splitlines()


def grades(client):
    return [row["grade"] for row in csv_rows(client.get("/teach/demo/grades.csv"))]


def test_a_skipped_exam_counts_as_zero_in_the_file_and_the_grid(term, teach, tutor):
    assert lines(teach, "grades") == [
        "name,email,student_id,class,grade,grade_so_far,week-1_best,week-2_best,final-score_best",
        "'=Ann,ann@example.com,007,Red,60,60,100,50,50",
        "Bo,bo@example.com,,Blue,20,100,100,,",
    ]
    rows = table(soup_of(teach.get("/teach/demo/grid/")))
    assert [row[3:5] for row in rows] == [["60%", "60%"], ["20%", "100%"]]
    assert grades(client_of(tutor)) == ["60"]


def test_the_files_for_an_lms_have_its_columns_and_only_real_members(term, course, learner, teach):
    score(learner, course.lessons.get(slug="week-1"), 1, 1)
    add_simulated_class(course, 3)
    teach.post(f"/teach/demo/learners/{term[1].pk}/excuse/final-score/")

    assert lines(teach, "grades-canvas") == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Week 1,Week 2,Final-Score,Course grade",
        "Points Possible,,,,,100,100,100,100",
        "'=Ann,,007,ann@example.com,,100,50,50,60",
        "Bo,,,bo@example.com,,100,,EX,50",
    ]
    assert lines(teach, "grades-moodle") == [
        "Email address,Week 1,Week 2,Final Score,Course grade",
        "ann@example.com,100,50,50,60",
        "bo@example.com,100,,,50",
    ]


def test_dropping_the_lowest_survives_a_colleagues_stale_form(term, course, teach):
    form = soup_of(teach.get(GRADES)).select_one("form.card")
    stale = {box["name"]: box.get("value", "") for box in form.select("input")}

    teach.post(GRADES, stale | {f"drop{course.modules.first().pk}": 1})
    saved = teach.post(GRADES, stale | {"certificate": "50"}, follow=True)

    assert grades(teach) == ["70", "40"]
    assert soup_of(saved).select_one("[name=certificate]")["value"] == "50"


def test_an_excusal_can_be_taken_back(term, teach):
    address = f"/teach/demo/learners/{term[1].pk}/excuse/week-2/"

    for _ in range(2):
        teach.post(address)
    assert grades(teach) == ["60", "40"]
    teach.post(address, {"undo": ""})
    assert grades(teach) == ["60", "20"]


@pytest.mark.parametrize("state", ["unpublish", "archive"])
@pytest.mark.parametrize("whole_module", [False, True])
def test_hiding_an_exam_says_what_it_does_and_keeps_its_marks(
    term, course, author, teach, state, whole_module
):
    exam, client = course.lessons.get(slug="final-score"), client_of(author)
    page = reverse("authoring:details", args=["demo", exam.slug])
    if whole_module:
        page = reverse("authoring:module", args=["demo", exam.module_id])

    asked = client.post(page, {"state": state}, follow=True)
    assert "the marks of 1 learner stop counting" in text_of(asked)
    assert Lesson.objects.live().count() == 3
    agreed = soup_of(asked).select_one("[name=knowing_of_grades]")
    client.post(page, {"state": state, agreed["name"]: agreed["value"]})

    ann = csv_rows(teach.get("/teach/demo/grades.csv"))[0]
    assert (ann["grade"], ann["final-score_not_counted"]) == ("75", "50")
    assert sum("final-score" in line for line in lines(teach, "answers")) == 2


def test_canvas_takes_no_quiz_for_a_column_or_an_assignment_of_its_own(course, teach):
    for title in "Section", "Tools (2)":
        make_lesson(course, title, quiz(1))

    assert lines(teach, "grades-canvas")[0].endswith(
        ",Section,Section [section],Tools [2],Course grade"
    )


def test_a_skipped_exam_is_not_dropped_in_place_of_a_weekly_quiz(term, course, teach):
    weekly = course.modules.first()
    make_lesson(course, "Midterm", quiz(1), "quiz: {weight: 30}", weekly)
    Drop.objects.create(module=weekly, count=1)

    page = teach.get(GRADES)

    assert grades(teach) == ["40", "10"]
    assert "Week 1 – 5% Week 2 – 5% Midterm 30 30%" in text_of(page)
    assert "each learner’s lowest score among “Week 1”, “Week 2” is dropped" in text_of(page)


def test_the_grid_tells_a_missed_quiz_from_one_to_come_and_an_excusal_from_a_fail(
    term, course, blue, teach
):
    week = course.lessons.get(slug="week-2")
    course.windows.create(course_class=blue, lesson=week, ends_at=timezone.now())
    Excusal.objects.create(learner=term[0], lesson=week)

    ann, bo = soup_of(teach.get("/teach/demo/grid/")).select(".grid tbody tr")

    assert "failed" not in ann.select("td[title]")[1]["class"]
    assert ["missed" in cell["title"] for cell in bo.select("td[title]")] == [False, True, False]


def test_the_simulated_class_has_someone_who_is_excused(course, teach):
    make_lesson(course, body=quiz(1))
    add_simulated_class(course, 5)

    assert sum(line.endswith(",excused") for line in lines(teach, "grades")) == 1


def test_the_simulated_class_reports_a_problem_that_goes_with_it(course, teach):
    make_lesson(course, body=quiz(1))

    add_simulated_class(course, 5)
    assert "one more example" in teach.get("/teach/demo/problems/").text
    remove_simulated(course)

    assert "one more example" not in teach.get("/teach/demo/problems/").text


def test_a_phone_shows_the_grades_and_the_shares(live_server, term, instructor, page, sign_in):
    sign_in(page, instructor)
    page.set_viewport_size({"width": 360, "height": 4000})

    for address, part in [
        ("grid/", ".grid td b"),
        ("grades/", ".marks td:last-child"),
        (f"learners/{term[1].pk}/", ".marks button"),
    ]:
        page.goto(f"/teach/demo/{address}")
        expect(page.locator(part).first).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize(("needed", "issued"), [(60, 1), (60.1, 0)])
def test_a_grade_of_exactly_what_is_needed_earns_the_certificate(term, course, needed, issued):
    CertificateRule.objects.create(course=course, grade=needed)
    complete(term[0], *course.lessons.all())

    client_of(term[0]).post(reverse("learning:claim_certificate", args=["demo"]))

    assert term[0].certificates.count() == issued
