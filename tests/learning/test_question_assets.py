"""A picture in a question is as private as that question, or as its key."""

import pytest
from django.test import Client

from courses.assets import store_asset
from tests.factories import client_of, lesson_source, make_lesson, publish, quiz
from tests.learning.forms import LessonPage

NAMES = ["prose", "ask1", "ask2", "why1", "why2"]
BODY = "![Map](<prose&é.svg>)\n\n" + "\n\n".join(
    f"<quiz>\nQuestion {n}? ![Ask](<ask{n}&é.svg>)\n- [x] Right\n- [ ] Wrong\n\n"
    f"![Why](<why{n}&é.svg>)\n</quiz>"
    for n in (1, 2)
)


@pytest.fixture(autouse=True)
def _assets(course):
    for name in NAMES:
        store_asset(course, f"{name}&é.svg", b"<svg/>")


def served(client):
    url = "/courses/demo/-/files/{}&é.svg"
    return [name for name in NAMES if client.get(url.format(name)).status_code == 200]


def test_exam_pictures_come_with_the_draw_and_the_key(client, instructor, course):
    lesson = make_lesson(course, body=BODY, front="quiz: {minutes: 5, draw: 1, attempts: 2}")
    assert served(client) == served(Client()) == ["prose"]
    assert served(client_of(instructor)) == NAMES

    page = LessonPage(client, lesson).start()
    drawn = 1 if "Question 1?" in page.text else 2
    assert served(client) == ["prose", f"ask{drawn}"]

    page.submit("Right")
    assert served(client) == ["prose", f"ask{drawn}", f"why{drawn}"]
    assert served(Client()) == ["prose"]


def test_limited_quiz_shows_its_questions_pictures_before_any_answer(client, course):
    make_lesson(course, body=BODY, front="quiz: {attempts: 1}")

    assert served(client) == ["prose", "ask1", "ask2"]


def test_earlier_attempt_keeps_pictures_that_the_lesson_has_dropped(client, course):
    lesson = make_lesson(course, body=BODY)
    LessonPage(client, lesson).submit("Right")

    publish(lesson, lesson_source("Tools", quiz(1)))

    assert served(client) == ["ask1", "ask2", "why1", "why2"]
    assert served(Client()) == []
