"""A limited quiz's key waits for an instructor."""

import pytest

from tests.factories import client_of, make_lesson, quiz
from tests.learning.forms import LessonPage, text_of
from tests.teaching.school import enrol, score, soup_of
from tests.teaching.test_regrading import rewrite

QUIZ = "/teach/demo/questions/tools/"


def limited(course, more=""):
    return make_lesson(course, body=quiz(2), front=f"quiz: {{attempts: 1, {more}}}")


def sees_key(learner, lesson):
    client, url = client_of(learner), lesson.get_absolute_url()
    found = {
        "ZEBRA" in client.get(url).text,
        "ZEBRA" in client.get(f"{url}attempts/1/").text,
        "Question 2?" in client.get("/review/").text,
        "right" in client.get("/me/data.json").json()["attempts"][0]["answers"][0],
    }
    assert len(found) == 1
    return found.pop()


def release(client, query=""):
    form = soup_of(client.get(QUIZ + query)).select_one("form.notice")
    classes = [box["value"] for box in form.select("[name=classes]")]
    client.post(form["action"], {"classes": classes})


def test_the_key_waits_for_each_class_and_reaches_outsiders_last(
    course, red, blue, learner, tutor, teach
):
    lesson, people = limited(course), [enrol(red, "ann"), enrol(blue, "bo"), learner]
    for person in people:
        score(person, lesson, 1, 0)

    def who_sees():
        return [sees_key(person, lesson) for person in people]

    assert who_sees() == [False, False, False]
    assert "until an instructor releases them" in LessonPage(client_of(learner), lesson).text
    assert "is waiting for you to release it" in text_of(teach.get("/teach/demo/"))

    client_of(tutor).post(f"{QUIZ}key/", {"classes": [red.pk, blue.pk, "None"]})
    assert who_sees() == [True, False, False]

    release(teach)
    assert who_sees() == [True, True, True]
    assert "waiting" not in text_of(teach.get("/teach/demo/"))

    course.classes.create(name="Next term")
    teach.post(f"{QUIZ}key/?class={blue.pk}", {"withhold": ""})
    assert who_sees() == [True, False, False]


@pytest.mark.parametrize(
    ("setting", "simulated", "before", "after"),
    [
        ("", True, True, True),
        ("show_key: finished", False, True, True),
        ("show_key: released", True, False, True),
        ("show_key: never", False, False, False),
    ],
)
def test_the_author_can_choose(course, learner, teach, setting, simulated, before, after):
    made = course.classes.create(name="Class", simulated=simulated)
    lesson = limited(course, setting)
    score(learner, lesson, 1, 0)

    assert sees_key(learner, lesson) == before
    teach.post(f"{QUIZ}key/", {"classes": [made.pk, "None"]})
    assert sees_key(learner, lesson) == after


@pytest.mark.parametrize("setting", ["released", "never"])
def test_a_key_that_is_held_back_needs_no_limit_on_attempts(client, course, learner, setting):
    lesson = make_lesson(course, body=quiz(2), front=f"quiz: {{show_key: {setting}}}")
    score(learner, lesson, 1, 0)

    assert not sees_key(learner, lesson)
    assert not LessonPage(client, lesson).prompts


def test_a_visitor_loses_a_key_that_the_author_has_since_held_back(client, course):
    lesson = make_lesson(course, body=quiz(2))
    LessonPage(client, lesson).submit("Right 1")
    result = f"{lesson.get_absolute_url()}attempts/1/"
    assert "ZEBRA" in client.get(result).text

    rewrite(lesson, quiz(2), front="quiz: {show_key: released}")

    assert "ZEBRA" not in client.get(result).text
    assert "ZEBRA" not in LessonPage(client, lesson).html


def test_a_released_key_stays_hidden_from_someone_with_an_attempt_to_go(course, red, teach):
    lesson, ann = make_lesson(course, body=quiz(2), front="quiz: {attempts: 2}"), enrol(red, "ann")
    score(ann, lesson, 1, 0)

    release(teach)

    assert not sees_key(ann, lesson)
