"""Forms that were opened before something else changed."""

import pytest
from django.test import Client

from courses.models import Course, Lesson, OldAddress
from quizzes.models import Attempt
from tests.factories import lesson_source, make_lesson, publish, quiz
from tests.learning.forms import LessonPage

TIMED = "quiz: {minutes: 10}"


@pytest.mark.parametrize("front", ["", TIMED])
def test_tab_from_an_earlier_attempt_leaves_the_open_one_alone(client, course, front):
    old = LessonPage(client, make_lesson(course, body=quiz(2), front=front)).start()
    old.hand_in("Wrong 1a").again().start().save("Right 1")

    page = old.submit("Wrong 1b", "Wrong 2b")

    assert "already submitted" in page.text
    assert page.picked == ["Right 1"]


def test_same_answers_sent_twice_show_their_result(client, course):
    page = LessonPage(client, make_lesson(course, body=quiz(2)))
    page.submit("Right 1")

    second = page.submit("Right 1")

    assert second.result.startswith("1 of 2")
    assert "not graded" not in second.text
    assert Attempt.objects.count() == 1


def test_save_after_an_early_submit_does_not_blame_the_clock(client, course):
    page = LessonPage(client, make_lesson(course, body=quiz(2), front=TIMED)).start()
    page.hand_in()

    assert b"already submitted" in page.save("Right 1").content


def test_learner_is_told_when_the_quiz_was_removed(client, course):
    page = LessonPage(client, make_lesson(course, body=quiz(1)))
    publish(page.lesson, lesson_source("Tools", "No questions."))

    assert "This quiz has changed" in page.submit("Right 1").text
    assert not Attempt.objects.exists()


@pytest.mark.parametrize(
    ("model", "change"), [(Lesson, {"published": None}), (Course, {"access": "invited"})]
)
def test_save_to_a_lesson_that_has_closed_is_refused_in_words(course, model, change):
    page = LessonPage(Client(), make_lesson(course, body=quiz(1)))
    model.objects.update(**change)

    response = page.save("Right 1")

    assert response.status_code == 404
    assert b"no longer open" in response.content


def test_form_follows_a_renamed_lesson(client, course):
    page = LessonPage(client, make_lesson(course, "工具", quiz(1)))
    OldAddress.objects.create(lesson=page.lesson, slug="工具")
    Lesson.objects.update(slug="größe")

    assert page.save("Right 1").status_code == 204
    assert page.submit("Right 1").result.startswith("1 of 1")
    assert "Completed." in page.mark().text


def test_start_takes_the_questions_that_are_published_now(client, course):
    rules = LessonPage(client, make_lesson(course, body=quiz(1), front=TIMED))
    publish(rules.lesson, lesson_source("Tools", quiz(1, start=2), TIMED))

    assert rules.start().prompts == ["Question 2?"]


def test_attempt_keeps_its_clock_when_the_time_limit_is_lifted(client, course):
    page = LessonPage(client, make_lesson(course, body=quiz(1), front=TIMED)).start()
    publish(page.lesson, lesson_source("Tools", quiz(1)))

    resumed = page.reload()

    assert resumed.soup.select_one("[role=timer]")
    assert "Save answers" in resumed.text
