from datetime import timedelta

import pytest

from quizzes.models import Allowance, Attempt
from tests.factories import client_of, make_lesson, quiz
from tests.teaching.school import enrol, score, soup_of, words


@pytest.fixture
def ann(red):
    return enrol(red, "ann")


def page_of(client, learner):
    return soup_of(client.get(f"/teach/demo/learners/{learner.pk}/"))


def form_with(page, label):
    """The address and the fields of the form that has this button."""
    form = page.find("button", string=label).find_parent("form")
    return form["action"], {box["name"]: box["value"] for box in form.select("input")}


def test_an_instructor_sees_an_attempt_as_the_learner_did(course, ann, tutor):
    score(ann, make_lesson(course, body=quiz(1)), 0)
    client = client_of(tutor)

    seen = soup_of(client.get(page_of(client, ann).select_one("a.attempt")["href"]))

    picked = seen.select_one("main input[checked]").find_parent("div")
    assert words(picked) == "Wrong 1a Their answer: wrong Feedback 1a"


def test_granting_another_attempt_gives_one_even_if_sent_twice(course, ann, tutor):
    exam = make_lesson(course, "Exam", quiz(1), front="quiz: {attempts: 1}")
    score(ann, exam, 0)
    client = client_of(tutor)
    page = page_of(client, ann)
    assert "1 of 1 attempt used" in words(page)
    assert not page.select("[name=minutes]")

    for _ in range(2):
        client.post(*form_with(page, "Grant another attempt"))

    assert "1 of 2 attempts used" in words(page_of(client, ann))
    assert score(ann, exam, 1).passed


def test_extra_time_reaches_an_exam_under_way_and_can_be_corrected(course, ann, teach):
    exam = make_lesson(course, "Exam", quiz(1), front="quiz: {minutes: 10, attempts: 1}")
    started = Attempt(learner=ann, lesson=exam, revision=exam.published, number=1)
    started.deadline = started.clock_ends_at = started.started_at + timedelta(minutes=10)
    started.save()
    address, stale = form_with(page_of(teach, ann), "Save extra time")
    teach.post(address, stale | {"minutes": 150})
    _, fields = form_with(page_of(teach, ann), "Save extra time")

    for _ in range(2):
        teach.post(address, fields | {"minutes": 15})
    teach.post(address, stale)
    clash = teach.post(address, stale | {"minutes": 5}, follow=True)
    refused = teach.post(address, fields | {"minutes": -5}, follow=True)

    assert "has just set the extra time to 15 minutes" in clash.text
    assert "Nothing was granted" in refused.text
    assert Allowance.objects.values_list("attempts", "minutes").get() == (0, 15)
    assert Attempt.objects.get().deadline == started.started_at + timedelta(minutes=25)
