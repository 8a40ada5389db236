from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from accounts.models import User
from quizzes.models import Answer, Attempt
from tests.factories import make_course, make_lesson, quiz
from tests.teaching.school import csv_rows, enrol, figures, score, soup_of

REPORTS = ["", "grid/", "questions/", "questions/lesson-0/", "labs/", "readiness/"]


def run(*arguments):
    call_command(*arguments, stdout=(out := StringIO(newline="")))
    return out.getvalue()


@pytest.fixture
def lessons(course):
    course.topics = {"Basics": 1}
    course.save()
    blank = "\n\n<quiz>\nA [[host]] runs clients.\n</quiz>"
    made = [make_lesson(course, f"Lesson {n}", quiz(4) + blank, "topic: Basics") for n in range(3)]
    made[0].published.labs = ["sum"]
    made[0].published.save()
    return made


def test_report_prints_what_the_download_holds(lessons, red, teach):
    score(enrol(red, "zoe", name="Zoë"), lessons[0], 1, 0)

    assert run("report", "demo") == teach.get("/teach/demo/progress.csv").getvalue().decode()


def test_demo_fills_every_report_and_says_that_it_is_simulated(lessons, teach):
    assert "Added 60 simulated learners" in run("demo", "demo")

    for page in REPORTS:
        shown = soup_of(teach.get(f"/teach/demo/{page}"))
        assert shown.find("button", string="Remove the simulated class"), page
        assert not shown.select(".empty"), page
    overview = figures(soup_of(teach.get("/teach/demo/")))
    assert 0 < int(overview["Finished"]) < int(overview["Started"]) <= 60
    assert "Stronger learners pick B" in teach.get("/teach/demo/questions/").text
    rows = csv_rows(teach.get("/teach/demo/progress.csv"))
    assert {(row["class"], row["name"][-11:]) for row in rows} == {
        ("Simulated class", "(simulated)")
    }
    assert not any(
        u.is_active or u.has_usable_password() for u in User.objects.filter(simulated=True)
    )
    answers = Answer.objects.select_related("version")
    assert all(each.credit == each.version.kind.score(each.response) for each in answers)


def test_removing_the_demo_leaves_real_learners_and_other_courses(lessons, red, teach):
    real = score(enrol(red, "ann"), lessons[0], 1)
    make_lesson(make_course("other"))
    run("demo", "other", "--learners", "2")
    run("demo", "demo", "--learners", "5")
    run("demo", "demo", "--learners", "3")
    assert "simulated learners" not in teach.get("/teach/demo/", {"class": red.pk}).text

    assert "Removed 3" in run("demo", "demo", "--remove")

    assert list(Attempt.objects.all()) == [real]
    assert User.objects.filter(simulated=True).count() == 2
    assert list(red.course.classes.all()) == [red]


def test_an_empty_report_offers_a_simulated_class(lessons, teach):
    for page in set(REPORTS) - {"questions/lesson-0/"}:
        assert "Add a simulated class" in teach.get(f"/teach/demo/{page}").text, page

    assert "made up" in teach.post("/teach/demo/simulated/", follow=True).text
    assert (
        "No learners yet" in teach.post("/teach/demo/simulated/", {"remove": ""}, follow=True).text
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "nope"], "There is no course “nope”. The courses are: demo."),
        (["demo", "demo", "--learners", "0"], "must be from 1 to 10000"),
        (["demo", "demo"], "no published lessons"),
    ],
)
def test_a_mistake_gets_a_sentence(course, arguments, message):
    with pytest.raises(CommandError, match=message):
        run(*arguments)
