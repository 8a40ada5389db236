"""Figures that are kept are never passed off as fresh ones."""

from datetime import timedelta

import pytest
from django.core.cache import cache

from teaching.reports import background
from tests.factories import make_lesson, quiz
from tests.teaching.school import complete, enrol, score, soup_of, table
from tests.teaching.test_stored_results import rule

QUIZZES = "/teach/demo/questions/"
WORKING, KEPT = "a minute or two", "This one is from"


@pytest.fixture
def lesson(course, red):
    lesson = make_lesson(course, body=quiz(1))
    for handle in "ann", "bo":
        learner = enrol(red, handle)
        score(learner, lesson, 1)
        complete(learner, lesson)
    return lesson


@pytest.fixture
def large(db, monkeypatch):
    monkeypatch.setattr(background, "LARGE", 1)
    cache.clear()


@pytest.mark.parametrize("page", ["", "questions/", "labs/", "readiness/"])
def test_a_job_works_out_a_large_cohorts_summary(lesson, teach, large, page):
    assert WORKING in teach.get(f"/teach/demo/{page}").text
    assert KEPT in teach.get(f"/teach/demo/{page}").text


def test_an_old_summary_is_renewed_and_a_class_gets_its_own(
    lesson, blue, teach, large, monkeypatch
):
    def passed(**query):
        return table(soup_of(teach.get(QUIZZES, query)), "")[0][2]

    monkeypatch.setattr(background, "RENEWED_AFTER", timedelta(0))
    teach.get(QUIZZES)
    score(enrol(blue, "cy"), lesson, 0)

    assert [passed(), passed()] == ["2 of 2", "2 of 3"]
    assert passed(**{"class": blue.pk}) == "0 of 1"


def test_a_large_overview_waits_for_true_totals_after_publishing(course, lesson, teach, large):
    make_lesson(course, "More")
    course.lessons.filter(pk=lesson.pk).update(archived=True)

    assert WORKING in teach.get("/teach/demo/").text
    assert [row[2] for row in table(soup_of(teach.get("/teach/demo/")))] == ["0 of 1 (0%)"] * 2


def test_flags_follow_new_answers_and_void_questions_at_once(course, red, teach):
    lesson, flag = make_lesson(course, body=quiz(2)), "Most learners pick B"
    score(enrol(red, "ann"), lesson, 0, 1)
    assert flag not in teach.get(QUIZZES).text

    score(enrol(red, "bo"), lesson, 0, 1)
    assert flag in teach.get(QUIZZES).text

    rule(teach, lesson, f"void/{lesson.questions.earliest('pk').pk}")
    assert flag not in teach.get(QUIZZES).text


def test_a_large_overview_lists_its_learners_as_they_are_now(lesson, red, teach, large):
    teach.get("/teach/demo/")
    enrol(red, "cy")

    assert len(table(soup_of(teach.get("/teach/demo/")))) == 3


def test_a_kept_summary_ends_with_a_regrade(lesson, teach, large):
    teach.get(QUIZZES)

    rule(teach, lesson, f"void/{lesson.questions.get().pk}")

    assert WORKING in teach.get(QUIZZES).text


def test_many_learners_topics_are_worked_out_at_once_and_then_kept(lesson, red, teach, monkeypatch):
    monkeypatch.setattr(background, "MANY_FOR_TOPICS", 1)
    lesson.course.topics = {"Basics": 1}
    lesson.course.save()
    basics = make_lesson(lesson.course, "More", quiz(1), "topic: Basics")

    def began_it():
        page = teach.get("/teach/demo/readiness/")
        assert KEPT in page.text
        return table(soup_of(page), "[aria-label=Topics]")[0][2]

    assert began_it() == "0"
    score(enrol(red, "cy"), basics, 1)
    assert began_it() == "0"
    monkeypatch.setattr(background, "RENEWED_AFTER", timedelta(0))
    assert began_it() == "1"
