"""Copying a course for a new term."""

from datetime import UTC, datetime

import pytest

from authoring import copying
from authoring.importing import import_course
from courses.models import Course, Lesson
from formats.folders.tree import read_path
from learning.models import Drop
from tests.factories import client_of, give_role, lesson_source, make_user, publish, quiz
from tests.learning.forms import LessonPage, text_of
from tests.teaching.school import csv_rows, enrol, press, score

EXAM = "quiz: {attempts: 1}"
AUTUMN = {"title": "Autumn", "slug": "autumn", "starts_on": "2027-09-06"}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "course.yml").write_text("title: Spring\naccess: public\n")
    (tmp_path / "pot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    (tmp_path / "1-intro.md").write_text("# Intro\n\n![Pot](pot.svg)\n\n[Exam](2-exam.md)\n\nEnd\n")
    (tmp_path / "2-exam.md").write_text(lesson_source("Exam", quiz(1), EXAM))
    return tmp_path


@pytest.fixture
def course(db, folder):
    return import_course(read_path(folder), "spring").course


def copy(instructor, **fields):
    return client_of(instructor).post("/author/spring/copy/", AUTUMN | fields, follow=True)


def test_a_learner_who_failed_in_spring_starts_afresh_in_autumn(course, instructor):
    red = course.classes.create(name="Red", time_zone="Europe/Berlin", join_token="spring")
    tutor, ann = give_role(make_user("tutor"), course, "instructor", red), enrol(red, "ann")
    score(ann, course.lessons.get(slug="exam"), 0)
    module = course.modules.get()
    course.windows.create(
        course_class=red, module=module, ends_at=datetime(2027, 1, 4, 17, tzinfo=UTC)
    )
    Drop.objects.create(module=module, count=1)

    assert "“Autumn” is ready" in text_of(copy(instructor))

    new = Course.objects.get(slug="autumn")
    new_red = new.classes.get()
    assert set(new.roles.values_list("user", "course_class")) == {
        (instructor.pk, None),
        (tutor.pk, new_red.pk),
    }
    assert (new_red.name, new_red.join_token) == ("Red", "")
    assert new.windows.get().ends_at == datetime(2027, 9, 6, 16, tzinfo=UTC)
    assert Drop.objects.filter(module__course=new).exists()
    give_role(ann, new, "learner", new_red)
    intro = LessonPage(client_of(ann), new.lessons.get(slug="intro"))
    assert intro.soup.article.a["href"] == "/courses/autumn/exam/"
    assert intro.soup.article.img["src"].startswith("/courses/autumn/")
    assert intro.client.get(intro.soup.article.img["src"]).status_code == 200
    exam = LessonPage(intro.client, new.lessons.get(slug="exam"))
    assert exam.submit("Right 1").result.startswith("1 of 1")
    for slug, grade in [("spring", "0"), ("autumn", "100")]:
        assert csv_rows(client_of(instructor).get(f"/teach/{slug}/grades.csv"))[0]["grade"] == grade


def test_the_folder_merges_into_either_course(course, folder, instructor):
    intro = course.lessons.get(slug="intro")
    publish(intro, intro.published.source.replace("# Intro", "# Welcome"))
    copy(instructor)
    (folder / "1-intro.md").write_text((folder / "1-intro.md").read_text().replace("End", "Fin"))

    for slug in "autumn", "spring":
        assert import_course(read_path(folder), slug).ok

    sources = Lesson.objects.filter(slug="intro").values_list("published__source", flat=True)
    assert ["# Welcome" in each and "Fin" in each for each in sources] == [True, True]
    assert Lesson.objects.count() == 4


def test_a_copy_that_fails_leaves_nothing_and_can_be_made_again(course, instructor, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(copying, "_copy_teaching", lambda *_: 1 / 0)
        assert "could not be copied" in text_of(copy(instructor))
    assert Course.objects.count() == 1

    copy(instructor)

    assert "Another course has this address" in text_of(copy(instructor))
    assert Course.objects.count() == 2


@pytest.fixture
def sat(course):
    """The exam, which spring's class has sat."""
    exam, red = course.lessons.get(slug="exam"), course.classes.create(name="Red")
    course.windows.create(
        course_class=red, lesson=exam, ends_at=datetime(2020, 1, 6, 17, tzinfo=UTC)
    )
    return exam


def test_autumns_learners_cannot_try_their_exam_in_springs_course(sat, instructor, learner):
    ann, teach = enrol(sat.course.classes.get(), "ann"), client_of(instructor)

    press(teach, teach.get("/author/spring/copy/"), "Copy the course", **AUTUMN)

    assert client_of(learner).get(sat.get_absolute_url()).status_code == 404
    assert client_of(ann).get(sat.get_absolute_url()).status_code == 200
    assert Course.objects.get(slug="autumn").access == "public"


def test_the_old_course_can_be_left_open(sat, instructor, learner):
    copy(instructor)

    assert client_of(learner).get(sat.get_absolute_url()).status_code == 200


def test_a_copy_cannot_start_earlier_and_so_open_an_exam_before_its_time(sat, instructor):
    assert "cannot start before" in text_of(copy(instructor, starts_on="2019-09-06"))
    assert Course.objects.count() == 1


def test_a_second_press_makes_no_second_copy(course, instructor):
    pages = [copy(instructor, slug="") for _ in range(2)]

    assert "Another course has this address" in text_of(pages[1])
    assert Course.objects.count() == 2
