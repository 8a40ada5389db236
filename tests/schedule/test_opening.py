"""Of something that has not opened, a learner gets its title and time, and nothing else."""

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from icalendar import Calendar

from courses.assets import store_asset
from playground.labs.goals import Step
from playground.labs.judging import Lab, open_lab
from teaching.classes.members import remove_learners
from teaching.simulation import add_simulated_class
from tests.exercises.examples import fence_of
from tests.exercises.test_views import Tab
from tests.factories import client_of, make_lesson, make_user, quiz
from tests.learning.forms import LessonPage, text_of
from tests.schedule.conftest import at, set_own, set_times, window
from tests.teaching.school import enrol, score, soup_of

HOME = "/courses/demo/"


@pytest.fixture
def later(course):
    make_lesson(course, "First", "See [what comes](later.md).")
    store_asset(course, "notes.txt", b"OKAPI")
    body = f"## OKAPI\n\nOKAPI [notes](notes.txt)\n\n{quiz(1)}\n\n{fence_of('python')}"
    return make_lesson(course, "Later", body, module=course.modules.create(title="Week 2"))


def routes_to(user, lesson, tab):
    """Which routes give something of the lesson."""
    client, url = client_of(user), lesson.get_absolute_url()
    tab.client = client
    steps = [Step(say="Try", when={"status": 200})]
    lab = Lab(lesson_id=lesson.pk, key=lesson.published.labs[0], steps=steps).sign()
    found = {
        "lab": open_lab(client.get(HOME).wsgi_request, lab) is not None,
        "page": "OKAPI" in client.get(url).text,
        "search": "OKAPI" in client.get("/search/?q=kap").text.replace("<mark>KAP</mark>", "KAP"),
        "file": client.get(f"{HOME}-/files/notes.txt").status_code == 200,
        "quiz": client.get(f"{url}quiz/").status_code != 404,
        "attempt": "Question 1?" in client.get(f"{url}attempts/1/").text,
        "review": "Question 1?" in client.get("/review/").text,
        "exercise": tab.post("job", action="run", code="1").status_code == 200,
        "download": tab.post("download", code="1").status_code == 200,
        "tick": client.post(f"{url}complete/", {"state": "complete"}).status_code != 404,
    }
    return set(found.values()), found


@pytest.mark.usefixtures("_runtime")
@pytest.mark.parametrize("scheduled", ["module", "lesson"])
def test_every_route_is_shut_until_the_opening(course, red, ann, later, clock, scheduled):
    score(ann, later, 0)
    tab = Tab(client_of(ann), later.get_absolute_url())
    subject = {scheduled: later if scheduled == "lesson" else later.module}
    course.windows.create(course_class=red, opens_at=at("2031-03-03 09:00"), **subject)

    clock("2031-03-03 08:58")
    outcomes, found = routes_to(ann, later, tab)
    assert outcomes == {False}, found
    assert (
        "This lesson opens on Mon 3 Mar 2031, 09:00 UTC" in LessonPage(client_of(ann), later).text
    )
    for address in "/", HOME, f"{HOME}first/", f"{HOME}-/schedule/", f"{HOME}-/files/later.md":
        assert "OKAPI" not in client_of(ann).get(address, follow=True).text
    client_of(ann).post(f"{HOME}first/complete/", {"state": "complete"})
    client_of(ann).post(f"{HOME}-/certificate/")
    assert not ann.certificates.exists()

    clock("2031-03-03 09:00")
    outcomes, found = routes_to(ann, later, tab)
    assert outcomes == {True}, found


def test_someone_in_no_class_waits_until_the_last_extension_ends(
    course, red, ann, exam, learner, tutor, clock
):
    removed, prose = enrol(red, "removed"), make_lesson(course, "Prose")
    remove_learners(red, [removed.pk])
    set_own(tutor, ann, **window(exam, ends="2031-03-02T11:00"))

    def statuses(lesson):
        clients = [Client(), client_of(learner), client_of(removed), client_of(tutor)]
        return [client.get(lesson.get_absolute_url()).status_code for client in clients]

    for time in "2031-03-01 08:00", "2031-03-01 10:00", "2031-03-02 10:58":
        clock(time)
        assert statuses(exam) == [403, 403, 403, 200]
    assert statuses(prose) == [200] * 4
    assert "opens to everyone else on Sun 2 Mar 2031, 11:00" in LessonPage(Client(), exam).text
    clock("2031-03-02 11:00")
    assert statuses(exam) == [200] * 4


def test_a_learners_own_opening_comes_before_the_modules(course, red, ann, exam, tutor):
    set_times(tutor, red, **{f"module{exam.module_id}-opens": "2031-03-01T09:00"})
    set_own(tutor, ann, **window(exam, "2031-03-01T07:00", "2031-03-01T08:30"))

    assert LessonPage(client_of(ann), exam).start().prompts
    assert LessonPage(client_of(enrol(red, "bo")), exam).response.status_code == 403


def test_a_join_link_moves_nobody_to_another_classs_times(ann, red, blue, exam, learner):
    refused = client_of(ann).post("/teach/~join/bluetoken/")
    client_of(learner).post("/teach/~join/bluetoken/")

    assert "Ask an instructor to move you" in refused.text
    assert [each.roles.get().course_class for each in (ann, learner)] == [red, blue]


@pytest.mark.parametrize("submits", [True, False])
def test_a_link_brings_in_no_score_from_after_the_close(red, exam, learner, tutor, clock, submits):
    def invite():
        fields = {"course": red.course, "kind": "learner", "email": learner.email}
        made = red.invitations.create(**fields, invited_by=tutor)
        return f"/teach/~invitation/{made.token}/"

    join_link, invitation = "/teach/~join/redtoken/", invite()
    early, first = make_user("early"), make_lesson(red.course, "First", quiz(1))
    score(early, first, 1)
    red.course.windows.create(course_class=red, lesson=first, ends_at=at("2031-03-01 11:00"))
    clock("2031-03-01 12:00")
    page = LessonPage(client_of(learner), exam).start()
    if submits:
        page.hand_in("Right 1", "Right 2")

    for link in join_link, invitation:
        assert "after it had closed for this class" in client_of(learner).post(link).text
    assert not learner.roles.exists()

    assert client_of(early).post(join_link).status_code == 302
    red.invitations.all().delete()
    client_of(learner).post(invite())
    assert learner.roles.get().course_class == red
    assert client_of(learner).post(join_link).status_code == 302


def test_a_missed_quiz_does_not_block_a_course_that_unlocks_in_turn(course, ann, exam, clock):
    course.sequential = True
    course.save()
    after = make_lesson(course, "After").get_absolute_url()

    clock("2031-03-01 10:00")
    assert client_of(ann).get(after).status_code == 403
    clock("2031-03-01 11:00")
    assert client_of(ann).get(after).status_code == 200


@pytest.mark.parametrize("front", ["", "quiz: {minutes: 5, attempts: 2}"])
def test_without_a_real_schedule_a_lesson_reads_no_times(course, learner, front):
    lesson, client = make_lesson(course, body=quiz(1), front=front), client_of(learner)
    add_simulated_class(course, 3)
    page = LessonPage(client, lesson)
    assert "0 of 1" in (page.start() if front else page).hand_in("Wrong 1a").result

    with CaptureQueriesContext(connection) as queries:
        assert client.get(lesson.get_absolute_url()).status_code == 200

    assert course.windows.exists()
    assert not [q for q in queries if "_window" in q["sql"] or "_extratime" in q["sql"]]


def test_learners_see_what_is_next_in_their_own_zone_or_else_their_classs(red, ann, exam):
    red.time_zone = "Europe/Berlin"
    red.save()
    far = enrol(red, "far", time_zone="Pacific/Honolulu")

    for address in "/", HOME, f"{HOME}-/schedule/":
        assert "Sat 1 Mar 2031, 10:00 CET Exam opens" in text_of(client_of(ann).get(address))
        assert "Fri 28 Feb 2031, 23:00 HST Exam opens" in text_of(client_of(far).get(address))


def test_the_account_names_the_zone_that_is_followed_and_utc_can_be_chosen(red, ann, exam):
    red.time_zone = "Europe/Berlin"
    red.save()
    client = client_of(ann)

    chosen = soup_of(client.get("/me/")).select_one("#id_time_zone [selected]")
    client.post("/me/", {"name": "Ann", "time_zone": "UTC"})

    assert chosen.text == "The same as my class (Europe/Berlin)"
    assert "Sat 1 Mar 2031, 09:00 UTC Exam opens" in text_of(client.get(HOME))


def test_the_calendar_follows_changes_and_ends_with_a_removal(red, ann, exam, tutor):
    address = soup_of(client_of(ann).get(f"{HOME}-/schedule/")).select_one("#p-calendar")["value"]

    def events():
        found = Calendar.from_ical(Client().get(address).content).events
        return {str(each["uid"]): (str(each["summary"]), each.start) for each in found}

    before = events()
    set_own(tutor, ann, **window(exam, ends="2031-03-02T11:00"))

    assert events().keys() == before.keys()
    assert list(events().values()) == [
        ("Exam opens", at("2031-03-01 09:00")),
        ("Exam closes", at("2031-03-02 11:00")),
    ]
    assert Client().get(address.replace(".ics", "0.ics")).status_code == 404
    remove_learners(red, [ann.pk])
    assert Client().get(address).status_code == 404
