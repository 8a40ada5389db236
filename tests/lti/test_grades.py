from datetime import timedelta

import pytest
from django.utils import timezone

from learning.models import Drop, Excusal
from lti.grades import send
from lti.models import Link, Score
from lti.sweep import hurry_changed
from tests.factories import client_of, lesson_source, make_lesson, publish, quiz
from tests.lti.lms import TEACHER
from tests.lti.steps import account_of, enrol, launch, pick, sync
from tests.teaching.school import score, soup_of, table
from tests.teaching.test_stored_results import rule

CANVAS = "https://canvas.instructure.com/lti/submission"


@pytest.fixture
def ada(lms, link, lesson):
    """A learner with 50%, which has yet to be sent."""
    enrol(lms, "ada", link)
    sync()
    score(account_of("ada"), lesson, 1, 0)
    return account_of("ada")


@pytest.fixture
def status(lms, link, course):
    """The teacher's page: `status()` reads it, and `status(again="")` presses a button first."""
    client = launch(lms, "tess", link, roles=[TEACHER]).client
    address = f"/lti/courses/demo/{course.classes.get().pk}/"
    return lambda **form: soup_of(
        client.post(address, form, follow=True) if form else client.get(address)
    )


def test_a_result_is_sent_once_and_again_when_it_changes(lms, ada, lesson):
    assert lms.scores == []
    sync()
    sync(an_hour_later=True)
    score(ada, lesson, 0, 0)
    sync()
    score(ada, lesson, 1, 1)
    sync()

    sent = [(s["userId"], s["scoreGiven"], s[CANVAS]["new_submission"]) for _, s in lms.scores]
    assert sent == [("ada", 50, True), ("ada", 100, False)]


def test_weights_drops_closes_excusals_and_regrades_arrive(lms, ada, course, lesson, instructor):
    def after_a_sweep():
        sync()
        return {label: scores.get("ada") for label, scores in lms.gradebook().items()}

    second = make_lesson(course, "Roots", quiz(1))
    pick(lms)
    pick(lms, lesson=second.pk)
    assert after_a_sweep() == {"Tools": 50, "Roots": None, "Demo": 25}

    publish(second, lesson_source("Roots", quiz(1), "quiz: {weight: 20}"))
    assert after_a_sweep()["Demo"] == 40

    drop = Drop.objects.create(module=lesson.module, count=1)
    publish(second, lesson_source("Roots", quiz(1)))
    assert after_a_sweep()["Demo"] == 50
    drop.delete()
    assert after_a_sweep()["Demo"] == 25

    course.windows.create(course_class=course.classes.get(), lesson=second, ends_at=timezone.now())
    assert after_a_sweep()["Roots"] == 0

    Excusal.objects.create(learner=ada, lesson=second)
    assert after_a_sweep() == {"Tools": 50, "Roots": None, "Demo": 50}

    missed = lesson.questions.order_by("pk").last()
    rule(client_of(instructor), lesson, f"void/{missed.pk}")
    assert after_a_sweep() == {"Tools": 100, "Roots": None, "Demo": 100}


def test_a_first_0_asks_canvas_to_keep_a_grade_that_was_typed(lms, ada, course, lesson):
    enrol(lms, "bo", lms.links[0])
    course.windows.create(course_class=course.classes.get(), lesson=lesson, ends_at=timezone.now())

    sync()

    kept = {s["userId"]: s[CANVAS]["prioritize_non_tool_grade"] for _, s in lms.scores}
    assert kept == {"ada": False, "bo": True}


def test_grades_are_held_until_a_regrade_has_ended(lms, ada, lesson):
    regrade = lesson.regrades.create(revision=lesson.published, pending={})
    sync()
    assert lms.scores == []

    regrade.pending = None
    regrade.save()
    sync()

    assert lms.gradebook() == {"Tools": {"ada": 50}}


def test_a_regrade_that_begins_during_a_round_holds_the_rest(lms, link, ada, lesson, monkeypatch):
    def send_and_begin_a_regrade(*arguments):
        send(*arguments)
        lesson.regrades.create(revision=lesson.published, pending={})

    enrol(lms, "bo", link)
    score(account_of("bo"), lesson, 1, 1)
    with monkeypatch.context() as patch:
        patch.setattr("lti.tasks.send", send_and_begin_a_regrade)
        sync()
    assert len(lms.scores) == 1

    lesson.regrades.update(pending=None)
    sync()

    assert lms.gradebook() == {"Tools": {"ada": 50, "bo": 100}}


@pytest.mark.parametrize(("place", "fault"), [("scores", 503), ("scores", 409), ("token", 400)])
def test_grades_wait_while_the_lms_fails_and_arrive_afterwards(lms, ada, status, place, fault):
    lms.faults[place] = fault
    sync()
    assert table(status(), "#columns")[1] == ["Tools", "0", "1", "0"]
    assert f"answered {fault}" in status().text
    calls = len(lms.calls)
    sync()
    assert len(lms.calls) == calls
    assert Link.objects.get().due_at < timezone.now() + timedelta(minutes=1)

    lms.faults.clear()
    Link.objects.update(due_at=timezone.now())
    sync()

    assert lms.gradebook() == {"Tools": {"ada": 50}}
    assert table(status(), "#columns")[1] == ["Tools", "1", "0", "0"]
    assert "answered" not in status().text


def test_a_refusal_is_shown_and_tried_again_later_or_on_request(lms, ada, status):
    lms.faults["scores"] = 422
    sync()
    [[_, column, grade, why]] = table(status(), "#unsent")
    assert (column, grade) == ("Tools", "50%")
    assert "422" in why
    assert "Not today" in why
    lms.faults.clear()

    Score.objects.update(sent_at=timezone.now() - timedelta(hours=1))
    sync(an_hour_later=True)
    status(again="")
    sync()

    assert [sent["scoreGiven"] for _, sent in lms.scores] == [50, 50]


def test_a_column_that_is_asked_for_twice_is_made_once(lms, ada, lesson, status):
    pick(lms, lesson=lesson.pk)
    status(add="course")
    status(add="course")
    sync()
    Link.objects.get().columns.filter(lesson=None).update(url="")  # as if the reply was lost
    sync(an_hour_later=True)

    assert [column["label"] for column in lms.columns.values()] == ["Tools", "Demo"]
    assert lms.gradebook() == {"Tools": {"ada": 50}, "Demo": {"ada": 50}}


def test_picking_the_same_quiz_again_for_an_activity_keeps_its_column(lms, link, lesson):
    """Moodle deletes the column, and its grades, of an activity whose new content has none."""
    assert "lineItem" not in pick(lms, lesson=lesson.pk)
    assert "lineItem" not in pick(lms, title="Extra", answer="No, another", lesson=lesson.pk)
    assert "lineItem" in pick(lms, title="Renamed", answer="Yes, keep its grades", lesson=lesson.pk)
    assert "lineItem" in pick(lms, title="Tools", lesson=lesson.pk)

    assert "lineItem" in pick(lms)
    assert "lineItem" not in pick(lms)

    lms.faults["items"] = 503
    assert "lineItem" in pick(lms, title="Tools", lesson=lesson.pk)


def test_a_learner_who_comes_back_has_their_grades_sent_again(lms, ada):
    sync()
    role = lms.people["autumn"].pop("ada")
    sync(an_hour_later=True)
    lms.scores.clear()  # as Moodle does when it unenrols someone
    lms.people["autumn"]["ada"] = role

    sync(an_hour_later=True)

    assert lms.gradebook() == {"Tools": {"ada": 50}}


def test_an_error_page_of_the_lms_is_not_quoted(lms, ada, status):
    lms.faults["token"] = (503, "<h1>Down</h1>", {})
    sync()

    assert "503 Service Unavailable" in status().text
    assert "<h1>" not in status().text


def test_a_column_that_the_teacher_deleted_is_not_made_again(lms, ada, status):
    lms.columns.clear()

    sync(an_hour_later=True)

    assert (lms.columns, lms.scores) == ({}, [])
    assert table(status(), "#columns")[1] == ["Tools", "Add a column for Tools"]


def test_the_sweep_costs_the_same_however_many_classes_rest(
    lms, ada, lesson, django_assert_max_num_queries
):
    for term in "spring", "summer", "winter":
        pick(lms, course=term, lesson=lesson.pk)
    sync()

    with django_assert_max_num_queries(9):
        hurry_changed()

    assert not Link.objects.due().exists()
