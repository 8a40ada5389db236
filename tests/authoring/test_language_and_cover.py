import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from courses.models import Course
from tests.authoring.editor.tab import words
from tests.authoring.files.folders import COURSE, exported, load, png, without
from tests.factories import client_of, give_role

FILES = COURSE | {"course.yml": "language: pt_BR\ncover: ./art/c.png\n", "art/c.png": png()}
SETTINGS = {"title": "Demo", "access": "invited", "pass_mark": "70"}


@pytest.fixture
def course(db):
    return load(FILES).course


def stored(slug="demo"):
    return Course.objects.values_list("language", "cover").get(slug=slug)


def test_both_come_from_the_files_and_go_with_a_copy(course, instructor):
    client_of(instructor).post("/author/demo/copy/", {"title": "Next", "slug": "next"})

    assert stored() == stored("next") == ("pt-BR", "art/c.png")
    assert client_of(instructor).get(Course.objects.get(slug="next").cover_url).content == png()


def test_the_cover_is_as_private_as_the_course(course, learner):
    give_role(learner, course, "learner", course.classes.create(name="Red"))

    assert client_of(learner).get(course.cover_url).content == png()
    assert Client().get(course.cover_url).status_code == 302


def test_the_settings_survive_an_export_and_a_merge(course, author):
    upload = SimpleUploadedFile("New.PNG", png(9))
    form = SETTINGS | {"language": "ar", "new_cover": upload}
    client_of(author).post("/author/demo/settings/", form)
    load(FILES | {"late.md": "# Late\n"})

    copy = load(exported(), "elsewhere").course

    assert stored() == stored("elsewhere") == ("ar", copy.cover)
    assert bytes(copy.assets.get(path=copy.cover).bytes.data) == png(9)


def test_a_cover_that_was_chosen_on_the_site_outlives_its_file(course):
    load(FILES | {"b.png": png(5)})
    Course.objects.update(cover="b.png")

    load(FILES)

    assert (stored()[1], exported()["b.png"]) == ("b.png", png(5))


def test_a_cover_leaves_with_its_file(course):
    report = load(without(FILES, "art/c.png"))

    assert "The cover art/c.png is not in the course" in str(report.warnings[0])
    assert stored() == ("pt-BR", "")


def test_values_that_were_meant_for_another_tool_only_warn(db):
    report = load(COURSE | {"course.yml": "language: English\ncover: key.csv\n", "key.csv": "a"})

    assert [warning.line for warning in report.warnings] == [1, 2]
    assert stored() == ("", "")


def test_the_form_refuses_what_is_no_tag_or_no_picture(course, author):
    form = SETTINGS | {"language": "English", "new_cover": SimpleUploadedFile("a.png", b"text")}

    page = words(client_of(author).post("/author/demo/settings/", form))

    assert "Give a language's tag" in page
    assert "Choose a PNG" in page
