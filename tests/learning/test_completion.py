import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from courses.models import Completion, Course, Lesson
from courses.progress import outline_of, read_standing
from learning.models import Certificate
from tests.factories import client_of, make_lesson, quiz
from tests.learning.forms import LessonPage, at_once, text_of


@pytest.fixture
def lessons(course):
    return [make_lesson(course, f"Lesson {n}") for n in range(1, 5)]


def course_page(client):
    return text_of(client.get("/courses/demo/"))


def test_progress_follows_the_published_lessons(client, course, lessons):
    for lesson in lessons:
        LessonPage(client, lesson).mark()
    assert "4 of 4 complete (100%)" in course_page(client)

    fifth = make_lesson(course, "Lesson 5")
    assert "4 of 5 complete (80%)" in course_page(client)
    LessonPage(client, fifth).mark()
    assert "5 of 5 complete (100%)" in course_page(client)

    Lesson.objects.filter(pk__in=[lessons[0].pk, fifth.pk]).update(archived=True)
    assert "3 of 3 complete (100%)" in course_page(client)


def test_marking_twice_keeps_the_first_time_and_undo_removes_it(client, learner, lessons):
    page = LessonPage(client, lessons[0]).mark()
    first = Completion.objects.get().completed_at

    page.mark()

    assert Completion.objects.get().completed_at == first
    assert "Mark as not complete" in LessonPage(client_of(learner), lessons[0]).text
    assert "0 of 4" in page.mark("incomplete").text


@pytest.mark.django_db(transaction=True)
def test_five_marks_at_once_make_one_record(learner, lessons):
    tabs = [LessonPage(client_of(learner), lessons[0]) for _ in range(5)]

    pages = at_once(*(tab.mark for tab in tabs))

    assert Completion.objects.count() == 1
    assert all("1 of 4 complete (25%)" in page.text for page in pages)


def test_required_quiz_must_be_passed_first(client, course):
    page = LessonPage(client, make_lesson(course, body=quiz(1), front="require: quiz"))

    assert "First pass the quiz" in page.submit("Wrong 1a").mark().text
    assert not Completion.objects.exists()
    assert "Completed." in page.again().submit("Right 1").mark().text


def test_home_page_continues_after_the_last_tick(client, lessons):
    LessonPage(client, lessons[1]).mark()

    assert "1 of 4 complete (25%) Continue Lesson 3" in text_of(client.get("/"))


def test_continue_returns_to_a_quiz_begun_since_the_last_tick(client, course, lessons):
    page = LessonPage(client, make_lesson(course, "Begun", quiz(1)))
    LessonPage(client, lessons[0]).mark()

    page.save("Right 1")
    assert "Continue Begun" in course_page(client)
    LessonPage(client, lessons[1]).mark()
    assert "Continue Lesson 3" in course_page(client)


def test_sequential_course_unlocks_in_turn(client, course, author):
    course.sequential = True
    course.save()
    first, second = (
        make_lesson(course, "First"),
        make_lesson(course, "Second", f"Okapi\n\n{quiz(1)}"),
    )

    locked = LessonPage(client, second)
    assert "complete: First" in locked.text
    assert "Okapi" not in locked.text + text_of(client.get("/search/?q=kapi"))
    assert locked.mark().response.status_code == 404
    assert client.get(f"{locked.url}quiz/").status_code == 404
    assert "Okapi" in LessonPage(client_of(author), second).text

    LessonPage(client, first).mark()
    assert "Okapi" in locked.reload().text


def test_certificate_comes_with_the_last_tick_and_outlives_new_lessons(client, course, lessons):
    for lesson in lessons:
        client.post("/courses/demo/-/certificate/")
        assert not Certificate.objects.exists()
        LessonPage(client, lesson).mark()
    make_lesson(course, "Added later")
    address = Certificate.objects.get().get_absolute_url()

    shared = text_of(Client().get(address))

    assert "Learner completed all 4 lessons of Demo" in shared
    assert "example.com" not in shared
    assert address in client.get("/courses/demo/").text


def test_certificate_can_be_claimed_once_the_last_open_lesson_is_archived(client, lessons):
    LessonPage(client, lessons[0]).mark()
    Lesson.objects.exclude(pk=lessons[0].pk).update(archived=True)

    assert "the one lesson" in text_of(client.post("/courses/demo/-/certificate/", follow=True))


@pytest.mark.parametrize("url", ["/", "/courses/demo/", "/courses/demo/tools/", "/review/"])
def test_reading_writes_nothing_and_queries_do_not_grow(client, course, url):
    course.topics = {"Basics": 1}
    course.save()

    def queries(*titles):
        for title in titles:
            lesson = make_lesson(course, title, quiz(2), "topic: Basics\nquiz: {attempts: 1}")
            LessonPage(client, lesson).submit("Right 1").mark()
        client.get(url)  # the first reader after a change fills the cache
        with CaptureQueriesContext(connection) as captured:
            assert client.get(url).status_code == 200
        assert all(query["sql"].startswith("SELECT") for query in captured)
        return len(captured)

    assert queries("Tools") == queries(*"ABCDE")


event = st.tuples(st.sampled_from(["complete", "incomplete", "hide", "show"]), st.integers(0, 3))


@settings(suppress_health_check=list(HealthCheck))
@given(st.lists(event, max_size=10))
def test_progress_is_the_ticks_among_live_lessons(client, learner, course, lessons, events):
    ticked, live = set(), {0, 1, 2, 3}
    with transaction.atomic():
        for action, n in events:
            if action in ("hide", "show"):
                Lesson.objects.filter(pk=lessons[n].pk).update(archived=action == "hide")
                live = live - {n} if action == "hide" else live | {n}
                continue
            client.post(f"{lessons[n].get_absolute_url()}complete/", {"state": action})
            if n in live:
                ticked = ticked | {n} if action == "complete" else ticked - {n}

        outline = outline_of(Course.objects.get(), read_standing(course, learner.pk))

        assert (outline.completed, outline.total) == (len(ticked & live), len(live))
        transaction.set_rollback(True)


def test_progress_is_rounded_down(client, course):
    lessons = [make_lesson(course, title) for title in ("A", "B", "C")]
    LessonPage(client, lessons[0]).mark()

    assert "2 of 3 complete (66%)" in LessonPage(client, lessons[1]).mark().text


def test_required_lab_must_be_solved_first(client, learner, course):
    goal = "goal:\n  - say: Add.\n    when: {name: add}"
    lesson = make_lesson(
        course, body=f"```playground\nid: sum\ncall: add\n{goal}\n```", front="require: labs"
    )
    assert "First solve the lab" in LessonPage(client, lesson).mark().text

    learner.lab_attempts.create(lesson=lesson, lab=lesson.published.labs[0], success=True)

    assert "Completed." in LessonPage(client, lesson).mark().text
