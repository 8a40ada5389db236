"""People, courses and lessons for tests, made the way the product makes them."""

import pytest
from django.test import Client
from django.utils.text import slugify

from accounts.models import User
from authoring.publishing import publish_revision, read_source, save_revision
from courses.links import CourseFiles
from courses.models import Course, Lesson, Role

PASSWORD = "correct horse battery"


def make_user(handle, **fields):
    user = User(email=f"{handle}@example.com", **{"name": handle.title(), **fields})
    user.set_password(PASSWORD)
    user.save()
    return user


def make_course(slug="demo", **fields):
    return Course.objects.create(slug=slug, **{"title": slug.title(), "access": "public", **fields})


def give_role(user, course, kind, course_class=None):
    Role.objects.create(user=user, course=course, kind=kind, course_class=course_class)
    return user


def publish(lesson, source):
    document = read_source(source, lesson.path, CourseFiles(lesson.course))
    publish_revision(save_revision(lesson, source, document), document)
    return lesson


def make_lesson(course, title="Tools", body="Some text.", front="", module=None):
    """Publish a lesson at the end of the course. `front` is YAML."""
    slug = slugify(title, allow_unicode=True)
    lesson = Lesson.objects.create(
        course=course,
        module=module or course.modules.last() or course.modules.create(title="Basics"),
        slug=slug,
        title=title,
        path=f"{slug}.md",
        position=course.lessons.count(),
    )
    return publish(lesson, lesson_source(title, body, front))


def lesson_source(title, body, front=""):
    return (f"---\n{front}\n---\n" if front else "") + f"# {title}\n\n{body}\n"


def quiz(count, start=1):
    """Questions "Question N?" with the choices "Right N" and "Wrong Na" to "Wrong Nc"."""
    return "\n\n".join(
        f"<quiz>\nQuestion {n}?\n- [x] Right {n}\n"
        + "".join(f"- [ ] Wrong {n}{letter}\n> Feedback {n}{letter}\n" for letter in "abc")
        + f"\nZEBRA-{n}\n</quiz>"
        for n in range(start, start + count)
    )


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def course(db):
    return make_course()


@pytest.fixture
def learner(db):
    return make_user("learner")


@pytest.fixture
def author(course):
    return give_role(make_user("author"), course, "author")


@pytest.fixture
def instructor(course):
    return give_role(make_user("instructor"), course, "instructor")


@pytest.fixture
def administrator(db):
    return make_user("administrator", is_superuser=True)
