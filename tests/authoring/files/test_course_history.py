"""A course's description and cover: whatever is replaced, or loses a clash, can be restored."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile as File

from authoring.exporting import export_course
from courses.models import Course
from tests.authoring.editor.tab import hidden_fields
from tests.authoring.files.folders import INTRO, exported, load, png, without
from tests.factories import client_of, give_role, make_user

pytestmark = pytest.mark.django_db

SETTINGS = "/author/demo/settings/"
FILES = {
    "a.md": INTRO,
    "README.md": "# Demo\n\nStart.\n",
    "course.yml": "access: public\ncover: cover.png\n",
    "cover.png": png(3),
}


@pytest.fixture
def ann():
    return client_of(give_role(make_user("ann"), load(FILES).course, "author"))


def save(client, **changes):
    seen = hidden_fields(client.get(SETTINGS).text)["seen"]
    shown = {"title": "Demo", "access": "public", "pass_mark": 70, "cover": "cover.png"}
    fields = shown | {"description": FILES["README.md"], "seen": seen} | changes
    assert client.post(SETTINGS, fields).status_code == 302


def earlier(client):
    """The number of each "Restore" button, by the last line of its text or by its picture."""
    found = {}
    for entry in client.get(SETTINGS).text.split('<li class="card">')[1:]:
        number = re.search(r'name="earlier" value="(\d+)"', entry)[1]
        if picture := re.search(r'<img src="([^"]+)"', entry):
            found[client.get(picture[1]).getvalue()] = number
        else:
            found[re.search(r"(.*)\n</pre>", entry)[1]] = number
    return found


@pytest.mark.parametrize(("side", "lost"), [("files", "Site."), ("site", "Files.")])
def test_the_description_that_loses_a_clash_can_be_restored(ann, side, lost):
    save(ann, description="# Demo\n\nSite.\n")
    load(FILES | {"README.md": "# Demo\n\nFiles.\n"}, prefer=side)

    ann.post(SETTINGS, {"earlier": earlier(ann)[lost]})

    assert lost in ann.get("/courses/demo/").text
    assert earlier(ann).keys() == {"Start.", "Site.", "Files."} - {lost}


@pytest.mark.parametrize(("side", "width"), [("files", 5), ("site", 9)])
@pytest.mark.parametrize("names", [("cover.png", "cover.png"), ("ann.png", "bob.png")])
def test_the_cover_that_loses_a_clash_can_be_restored(ann, client, names, side, width):
    copies = [export_course(Course.objects.get(), download=True).files for _ in names]
    for files, name, picture in zip(copies, names, [png(5), png(9)], strict=True):
        load(files | {name: picture, "course.yml": f"cover: {name}"}, prefer=side)

    ann.post(SETTINGS, {"earlier": earlier(ann)[png(width)]})

    assert client.get(Course.objects.get().cover_url).getvalue() == png(width)
    assert png(width) in exported().values()


def test_an_earlier_cover_outlasts_its_file_and_is_for_authors_only(ann, client):
    save(ann, new_cover=File("new.png", png(9)))

    load(without(FILES, "cover.png") | {"course.yml": "access: public"}, prefer="site")

    assert list(earlier(ann)) == [png(3)]
    assert client.get("/courses/demo/-/files/cover.png").status_code == 404


def test_what_stays_as_it_is_makes_no_entry(ann):
    save(ann, title="Other")
    load(FILES | {"a.md": INTRO + "More."})
    assert earlier(ann) == {}


def test_another_courses_entry_is_not_restored(ann):
    save(ann, description="# Demo\n\nSite.\n")
    bob = client_of(give_role(make_user("bob"), load(FILES, "other").course, "author"))

    bob.post("/author/other/settings/", {"earlier": earlier(ann)["Start."]})

    assert list(earlier(ann)) == ["Start."]
