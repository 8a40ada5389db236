"""What the home page, the course page and a lesson's outline say."""

from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.test import Client
from django.utils import timezone

from courses.models import Course
from learning import outline
from tests.exercises.examples import fence_of
from tests.factories import client_of, give_role, make_lesson, make_user, quiz
from tests.teaching.school import complete, score

LAB = """```playground
method: tools/list
goal: {say: List them., when: {method: tools/list}}
```"""


def texts(response, selector):
    page = BeautifulSoup(response.content, "html.parser")
    return [" ".join(each.get_text().split()) for each in page.select(selector)]


def test_the_course_page_gives_each_lessons_length_tasks_and_mark(client, course, learner):
    make_lesson(course, "Lab", LAB)
    make_lesson(course, "Code", fence_of("python"))
    exam = make_lesson(course, "Exam", quiz(3), "quiz: {minutes: 45}")
    check = make_lesson(course, "Check <!--mark-->", quiz(3))
    score(learner, check, 1, 1, 0)
    other = make_user("other")
    score(other, check, 1, 1, 1)

    own, others = client.get("/courses/demo/"), client_of(other).get("/courses/demo/")

    lab, code, timed, marked = texts(own, ".unit li")
    assert (lab.split(" min ")[1], code.split(" min ")[1]) == ("Lab", "Exercise")
    assert timed == f"{exam.title} 45 min Timed quiz"
    assert marked.endswith("min Quiz 66.6%, not passed")
    assert texts(others, ".unit .badge .sr-only") == ["Your best score is 100%, which passes."]
    assert not texts(Client().get("/courses/demo/"), ".unit .badge")


def test_a_lesson_that_has_yet_to_open_shows_only_its_title(client, course, learner):
    lesson, red = make_lesson(course, body=quiz(1)), course.classes.create(name="Red")
    give_role(learner, course, "learner", red)
    course.windows.create(course_class=red, module=lesson.module, opens_at="2999-01-01T00:00Z")
    assert texts(client.get("/courses/demo/"), ".unit li") == ["Tools (locked)"]


def test_a_long_course_unfolds_only_the_module_at_hand(client, course, learner, monkeypatch):
    modules = [course.modules.create(title=title) for title in "ABC"]
    first, _, last = [make_lesson(course, f"In {each.title}", module=each) for each in modules]
    complete(learner, first)
    unfolded = ".outline details[open] > summary bdi"
    assert texts(client.get(last.get_absolute_url()), unfolded) == ["A", "B", "C"]

    monkeypatch.setattr(outline, "UNFOLDED_IN_SIDEBAR", 2)
    monkeypatch.setattr(outline, "UNFOLDED_ON_COURSE_PAGE", 2)

    assert texts(client.get(last.get_absolute_url()), unfolded) == ["C"]
    assert texts(client.get("/courses/demo/"), unfolded) == ["B"]


def test_home_tells_a_visitor_what_the_site_teaches(course, settings):
    make_lesson(course)
    assert texts(Client().get("/"), "h1") == ["Parley"]
    make_lesson(course, "Lab", LAB)
    assert "Model Context Protocol" in texts(Client().get("/"), "h1")[0]

    settings.SITE_TAGLINE = "History, at your own pace"
    page = Client().get("/")
    assert texts(page, "h1") == ["History, at your own pace"]
    assert "live server" not in page.text


def test_home_tells_a_learner_what_is_overdue_and_what_comes_next(client, course, learner):
    red = course.classes.create(name="Red")
    give_role(learner, course, "learner", red)
    lessons = []
    for title, days in [("Past", -1), ("Soon", 1)]:
        module = course.modules.create(title=title)
        lessons.append(make_lesson(course, f"In {title}", module=module))
        due_at = timezone.now() + timedelta(days=days)
        course.windows.create(course_class=red, module=module, ends_at=due_at)

    overdue, coming = texts(client.get("/"), ".agenda li")
    assert overdue == "Overdue Past"
    assert coming.endswith("Soon is due")
    complete(learner, lessons[0])
    assert texts(client.get("/"), ".agenda li") == [coming]


@pytest.mark.parametrize(("front", "language"), [("", "ar"), ("lang: fa", "fa")])
def test_a_lesson_names_its_language_and_its_title_has_a_direction(client, course, front, language):
    Course.objects.update(language="ar")
    lesson = make_lesson(course, "MCP شرح مبسط للبروتوكول", front=front)

    page = BeautifulSoup(client.get(lesson.get_absolute_url()).content, "html.parser")

    assert (page.html["lang"], page.h1["lang"], page.article["lang"]) == ("en", language, language)
    assert page.h1.parent["dir"] == page.select_one("[aria-current=page] bdi")["dir"] == "rtl"
