from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from tests.factories import client_of, give_role, make_lesson, make_user, quiz
from tests.harness.visitor import read_form
from tests.teaching.school import enrol


def at(text, zone="UTC"):
    return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(zone)).astimezone(UTC)


def schedule_url(course_class):
    return f"/teach/demo/classes/{course_class.pk}/schedule/"


def save(user, address, button, typed):
    client = client_of(user)
    _, fields = read_form(client.get(address).text, button)
    return client.post(address, fields | typed, follow=True)


def set_times(user, course_class, **typed):
    return save(user, schedule_url(course_class), "Save the schedule", typed)


def set_own(user, learner, **typed):
    return save(user, f"/teach/demo/learners/{learner.pk}/times/", "Save their times", typed)


def window(lesson, opens=None, ends=None):
    """A quiz's two fields. One that is not given is left alone."""
    fields = {f"quiz{lesson.pk}-opens": opens, f"quiz{lesson.pk}-ends": ends}
    return {name: text for name, text in fields.items() if text is not None}


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """`clock("2031-03-01 09:00")` sets the server's clock, which then runs on."""
    ahead = [None]

    class AnyDatetime(type):  # Django also asks its `datetime` what to show in local time
        def __instancecheck__(cls, value):
            return isinstance(value, datetime)

    class Moved(datetime, metaclass=AnyDatetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + ahead[0]

    def move(text, zone="UTC"):
        ahead[0] = at(text, zone) - datetime.now(UTC)

    move("2031-03-01 08:00")
    monkeypatch.setattr(timezone, "datetime", Moved)
    return move


@pytest.fixture
def red(course):
    return course.classes.create(name="Red", join_token="redtoken")


@pytest.fixture
def blue(course):
    return course.classes.create(name="Blue", join_token="bluetoken")


@pytest.fixture
def tutor(red):
    """The instructor of the class Red alone."""
    return give_role(make_user("tutor"), red.course, "instructor", red)


@pytest.fixture
def ann(red):
    return enrol(red, "ann")


@pytest.fixture
def exam(course, red):
    """An hour's exam, which Red sits from 09:00 to 11:00."""
    exam = make_lesson(course, "Exam", quiz(2), front="quiz: {minutes: 60, attempts: 2}")
    times = {"opens_at": at("2031-03-01 09:00"), "ends_at": at("2031-03-01 11:00")}
    course.windows.create(course_class=red, lesson=exam, **times)
    return exam
