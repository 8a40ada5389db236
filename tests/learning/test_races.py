"""Requests of one learner that arrive together."""

from functools import partial

import pytest
from django.test import Client

from learning.models import Certificate
from quizzes.attempts import close_overdue
from quizzes.claims import claim_attempts
from quizzes.models import Attempt
from tests.factories import client_of, make_lesson, quiz
from tests.learning.forms import LessonPage, at_once, meanwhile

pytestmark = pytest.mark.django_db(transaction=True)


def tabs(learner, lesson, count):
    return [LessonPage(client_of(learner), lesson) for _ in range(count)]


def saves(pages):
    return [partial(page.save, f"Right {n}") for n, page in enumerate(pages, start=1)]


def test_first_answers_at_once_all_land_in_one_attempt(learner, course):
    pages = tabs(learner, make_lesson(course, body=quiz(4)), 4)

    assert [response.status_code for response in at_once(*saves(pages))] == [204] * 4

    assert pages[0].reload().picked == ["Right 1", "Right 2", "Right 3", "Right 4"]


def test_save_that_races_a_submit_counts_exactly_if_acknowledged(learner, course):
    exam = make_lesson(course, body=quiz(4), front="quiz: {minutes: 5}")
    last = LessonPage(client_of(learner), exam).start()

    *responses, _ = at_once(*saves(tabs(learner, exam, 4)), partial(last.submit, anyway=""))

    assert Attempt.objects.get().earned == sum(r.status_code == 204 for r in responses)


def test_overdue_attempt_closes_once(learner, course, wait):
    exam = make_lesson(course, body=quiz(2), front="quiz: {minutes: 5}")
    page = LessonPage(client_of(learner), exam).start()
    page.save("Right 1")
    wait(minutes=6)

    close = partial(close_overdue, Attempt.objects.all())
    at_once(close, close, partial(page.submit, "Right 2"))

    assert (Attempt.objects.get().earned, learner.cards.count()) == (1, 2)


def test_two_visits_claimed_at_once_both_count(learner, course):
    lesson = make_lesson(course, body=quiz(1))
    for _ in range(4):
        LessonPage(Client(), lesson).submit("Right 1")
    visitors = Attempt.objects.values_list("visitor", flat=True)

    at_once(*(partial(claim_attempts, visitor, learner.pk) for visitor in visitors))

    assert sorted(learner.attempts.values_list("number", flat=True)) == [1, 2, 3, 4]


def test_a_visit_that_is_claimed_during_a_submit_counts_too(learner, course, monkeypatch):
    lesson = make_lesson(course, body=quiz(1))
    LessonPage(Client(), lesson).submit("Right 1")
    claim = partial(claim_attempts, Attempt.objects.get().visitor, learner.pk)
    [page] = tabs(learner, lesson, 1)

    with meanwhile(claim) as overtake:
        monkeypatch.setattr("quizzes.attempts.record_answers", lambda attempt: overtake())
        page.submit("Wrong 1a")

    result = learner.results.get()
    assert (result.attempts, result.first, result.best) == (2, 0, 1)


def test_a_claim_of_two_quizzes_and_a_submit_do_not_deadlock(learner, course, monkeypatch):
    one, two = [make_lesson(course, title, quiz(1)) for title in ("One", "Two")]
    visitor = Client()
    for lesson in one, two:
        LessonPage(visitor, lesson).submit("Right 1")
    [page] = tabs(learner, two, 1)
    page.save("Wrong 1a")

    with meanwhile(partial(page.submit, "Wrong 1a")) as overtake:
        monkeypatch.setattr("quizzes.claims.record_answers", lambda attempt: overtake())
        claim_attempts(Attempt.objects.filter(learner=None)[0].visitor, learner.pk)

    assert learner.results.get(lesson=one).best == learner.results.get(lesson=two).best == 1


def test_last_two_ticks_at_once_give_one_certificate(learner, course):
    lessons = [make_lesson(course, title) for title in ("One", "Two")]

    at_once(*(LessonPage(client_of(learner), lesson).mark for lesson in lessons))

    assert Certificate.objects.count() == 1
