import pytest
from django.db import OperationalError
from playwright.sync_api import expect

from accounts.models import User
from authoring import deleting
from courses.models import Course, CourseClass
from jobs.models import Job
from teaching import simulation
from tests.factories import client_of, make_lesson, quiz
from tests.jobs.faults import break_down, lose_the_database
from tests.teaching.school import enrol, score

SIMULATED = "/teach/demo/simulated/"


@pytest.fixture(autouse=True)
def lesson(course):
    return make_lesson(course, body=quiz(1))


def simulated():
    classes = CourseClass.objects.filter(simulated=True)
    return classes.count(), User.objects.filter(simulated=True).count()


@pytest.mark.parametrize("scripts", [True, False])
def test_the_page_moves_on_by_itself(live_server, new_page, sign_in, instructor, work, scripts):
    page = new_page(base_url=live_server.url, java_script_enabled=scripts)
    sign_in(page, instructor)
    page.goto("/teach/demo/")
    page.get_by_role("button", name="Add a simulated class").click()
    expect(page.get_by_text("Waiting for its turn")).to_be_visible()

    work()

    expect(page.get_by_text("This report includes simulated learners")).to_be_visible()


def test_a_simulation_that_fails_leaves_nobody(teach, work, interrupt):
    teach.post(SIMULATED)
    interrupt(simulation, "rebuild_learners", 3, break_down)

    with pytest.raises(RuntimeError):
        work()

    assert simulated() == (0, 0)


def test_a_former_instructor_simulates_nothing(teach, instructor, work):
    teach.post(SIMULATED)
    instructor.roles.all().delete()

    work()

    assert (simulated(), Job.objects.get().failed) == ((0, 0), True)


def delete(author):
    client_of(author).post("/author/demo/delete/", {"name": Course.objects.get().title})


def test_a_deletion_that_is_cut_off_is_finished(administrator, red, lesson, work, interrupt):
    score(enrol(red, "ann"), lesson, 1)
    delete(administrator)
    assert Course.objects.get().archived
    interrupt(deleting, "delete_gently", 5, lose_the_database)
    with pytest.raises(OperationalError):
        work()

    work()

    assert not Course.objects.exists()


@pytest.mark.parametrize("change", ["role", "restored"])
def test_a_deletion_does_not_begin_after_a_change_that_forbids_it(author, work, change):
    delete(author)
    if change == "role":
        author.roles.all().delete()
    else:
        Course.objects.update(archived=False)

    work()

    assert Course.objects.get().lessons.exists()
    assert Job.objects.get().failed
