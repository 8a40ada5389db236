"""Archiving a course, bringing it back, and deleting it."""

from datetime import timedelta

import pytest
from django.apps import apps
from django.test import Client
from django.utils import timezone

from accounts.models import User
from courses.assets import store_asset
from courses.models import Course
from learning.models import Certificate
from quizzes.models import Card
from teaching.simulation import add_simulated_class
from tests.authoring.editor.tab import Page, Tab, png, take_quiz, words
from tests.factories import client_of, give_role, make_course, make_lesson, quiz
from tests.teaching.school import complete

SETTINGS, DELETE = "/author/demo/settings/", "/author/demo/delete/"


def study(learner, course):
    store_asset(course, "flow.png", png())
    lesson = make_lesson(course, "Tools", f"Aardvark ![Flow](flow.png)\n\n{quiz(1)}")
    place = course.classes.create(name="Spring", join_token=f"join-{course.slug}")
    give_role(learner, course, "learner", place)
    take_quiz(learner, lesson)
    complete(learner, lesson)
    lesson.lab_attempts.create(learner=learner, lab="first")
    return lesson


@pytest.fixture
def lesson(course, learner):
    return study(learner, course)


def traces(client, lesson):
    """Say, for each place where a learner meets the course, whether it shows."""
    pages = ["/courses/demo/", lesson.get_absolute_url(), "/courses/demo/-/files/flow.png"]
    lists = {"/": "/courses/demo/", "/search/?q=aardvark": "/demo/tools/", "/review/": "Question 1"}
    opens = {url: client.get(url).status_code == 200 for url in pages}
    return opens | {url: text in client.get(url).text for url, text in lists.items()}


def test_an_archived_course_is_nowhere_for_learners_until_it_is_restored(author, learner, lesson):
    long_ago = timezone.now() - timedelta(days=9)
    Card.objects.update(due_at=long_ago, answered_at=long_ago)
    reader, page = client_of(learner), Page(author, SETTINGS)
    before = traces(reader, lesson)
    assert all(before.values()), before

    assert "The course is archived" in page.send(state="archive")
    for client in reader, Client():
        assert not any(traces(client, lesson).values())
    assert reader.post(f"{lesson.get_absolute_url()}quiz/").status_code == 404

    page.send(state="restore")
    assert traces(reader, lesson) == before
    assert "1 of 1" in words(reader.get("/courses/demo/"))


def test_staff_still_open_an_archived_course(client, author, instructor, lesson):
    Course.objects.update(archived=True)

    assert "Demo Archived" in words(client.get("/author/"))
    assert "/courses/demo/" not in client.get("/").text
    assert client.post("/author/demo/export.zip").status_code == 200
    assert "learner@example.com" in client_of(instructor).get("/teach/demo/").text
    assert "while the course is archived" in Tab(author, lesson).press("publish")


def rows():
    ours = ["courses", "quizzes", "playground", "teaching", "authoring", "accounts"]
    models = [model for app in ours for model in apps.get_app_config(app).get_models()]
    return {model._meta.label: model._default_manager.count() for model in models}


def test_deleting_takes_all_of_one_course_and_nothing_of_another(administrator, learner):
    study(learner, make_course("other"))
    before = rows()
    course = make_course()
    lesson = study(learner, course)
    Tab(administrator, lesson).press("autosave", "Typing")
    add_simulated_class(course, 5)
    client_of(administrator).post("/author/demo/export.zip")
    certificate = Certificate.objects.create(
        learner=learner, course=course, course_title="Demo", lessons=["Tools"]
    )

    assert "“Demo” is deleted" in Page(administrator, DELETE).send(name=" demo ")

    assert rows() == before
    assert Client().get(certificate.get_absolute_url()).status_code == 200
    assert "Demo" in client_of(learner).get("/me/").text


@pytest.mark.parametrize("name", ["", "Dem", "Other"])
def test_another_name_deletes_nothing(author, name):
    Page(author, DELETE).send(name=name)

    assert not Course.objects.get().archived


def test_an_author_who_deletes_their_only_course_lands_on_the_catalogue(author):
    assert "“Demo” is deleted" in Page(author, DELETE).send(name="Demo")
    assert not Course.objects.exists()
    assert User.objects.contains(author)


def test_a_classs_grades_are_deleted_only_by_someone_who_teaches(client, author, course, lesson):
    assert "Its classes have learners" in words(client.post(DELETE, {"name": "Demo"}))
    assert lesson.attempts.exists()

    give_role(author, course, "instructor")
    client.post(DELETE, {"name": "Demo"})
    assert not Course.objects.exists()
