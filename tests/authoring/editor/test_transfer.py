import io
import re
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile as File

from courses.models import Course, Lesson
from tests.authoring.editor.tab import FILES, Tab, hidden_fields, png, words, zipped
from tests.authoring.files.folders import BANK
from tests.factories import client_of

IMPORT = "/author/demo/import/"


def upload(client, data, button="import", **fields):
    return words(client.post(IMPORT, {"file": File("course.zip", data), button: "", **fields}))


def agreement(response):
    return re.search(r'name="agreed" value="([^"]+)"', response.text)[1]


def test_checking_first_lists_the_changes_and_makes_none(client):
    said = upload(client, zipped(FILES), "check")

    assert "Nothing has been changed yet" in said
    assert "basics/1-intro.md" in said
    assert not Lesson.objects.exists()
    assert "Imported." in upload(client, zipped(FILES))
    assert Lesson.objects.live().count() == 2


@pytest.mark.parametrize(
    ("data", "told"),
    [
        (b"Not a zip", "course.zip"),
        (zipped(FILES | {"bad.md": "<quiz>\nQ?\n- [ ] A\n</quiz>\n"}), "bad.md:"),
    ],
    ids=["no zip", "bad lesson"],
)
def test_a_faulty_upload_is_named_and_changes_nothing(client, data, told):
    said = upload(client, data)

    assert told in said
    assert "Nothing was changed" in said
    assert not Lesson.objects.exists()


def test_a_side_holds_only_for_the_file_that_it_was_chosen_for(client, author):
    upload(client, zipped(FILES))
    Tab(author, Lesson.objects.get(slug="intro")).press("publish", "# Intro\n\nFrom the site.\n")
    first, second = (zipped(FILES | {"basics/1-intro.md": f"# Intro\n\n{x}\n"}) for x in "AB")
    page = client.post(IMPORT, {"file": File("course.zip", first), "import": ""}).text
    side = {re.search(r'type="radio" name="([^"]+)"', page)[1]: "files"}

    assert "disagree" in upload(client, second, **side)
    assert "Imported." in upload(client, first, **side)
    assert Lesson.objects.get(slug="intro").published.source == "# Intro\n\nA\n"


def test_a_zip_becomes_a_new_course_of_its_author(client, author):
    def send(button):
        data = zipped(FILES | {"course.yml": "title: Demo"})
        return words(client.post("/author/", {"file": File("demo.zip", data), button: ""}))

    assert "Nothing has been changed yet" in send("check")
    assert Course.objects.count() == 1
    assert "Imported." in send("import")
    course = Course.objects.get(slug="demo-2")
    assert (course.lessons.live().count(), course.access) == (2, "invited")
    assert {(role.user, role.kind) for role in course.roles.all()} == {
        (author, "author"),
        (author, "instructor"),
    }


def test_a_learner_cannot_import_a_course(course, learner):
    fields = {"file": File("new.zip", zipped(FILES)), "import": ""}

    assert client_of(learner).post("/author/", fields).status_code == 403
    assert Course.objects.count() == 1


def test_the_zip_of_another_course_archives_nothing_unasked(client):
    upload(client, zipped(FILES))
    other = zipped({"bread.md": "# Bread\n\nFlour, water and salt.\n"})

    asked = client.post(IMPORT, {"file": File("course.zip", other), "import": ""})

    assert "look like another course" in words(asked)
    assert Lesson.objects.live().count() == 2
    assert "Imported." in upload(client, other, agreed=agreement(asked))
    assert Lesson.objects.live().get().slug == "bread"


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({}, "Archive basics/2-tools.md"),
        ({"basics/2-tools.md": "---\ndraft: true\n---\n# Tools"}, "Unpublish basics/2-tools.md"),
    ],
)
def test_nothing_is_taken_from_learners_but_what_was_shown_and_agreed_to(client, change, told):
    upload(client, zipped(FILES))
    fewer = zipped({"basics/1-intro.md": FILES["basics/1-intro.md"]} | change)

    asked = client.post(IMPORT, {"file": File("course.zip", fewer), "import": ""})

    assert told in words(asked)
    assert "Imported." not in upload(client, fewer, **hidden_fields(asked.text))
    upload(client, zipped(FILES | {"basics/3-more.md": "# More"}))
    assert "Archive basics/3-more.md" in upload(client, fewer, agreed=agreement(asked))
    assert Lesson.objects.live().count() == 3


def test_a_zip_that_lacks_most_lessons_says_so_before_its_clashes_are_settled(client, author):
    upload(client, zipped({f"{name}.md": f"# {name}\n" for name in "abcde"}))
    Tab(author, Lesson.objects.get(slug="b")).press("publish", "# b\n\nAlpha\n")

    said = upload(client, zipped({"a.md": "# a\n"}))

    assert "disagree" in said
    assert "These files lack most of the course." in said


def test_a_clash_shows_both_texts_and_is_not_listed_as_kept(client, author):
    upload(client, zipped(FILES))
    Tab(author, Lesson.objects.get(slug="intro")).press("publish", "# Intro\n\nAlpha\n")

    said = upload(client, zipped(FILES | {"basics/1-intro.md": "# Intro\n\nBeta\n"}))

    assert re.search("removed: Alpha .*added: Beta", said)
    assert "Kept as it is here" not in said


def test_what_was_made_in_the_browser_exports_and_imports_unchanged(client, author):
    client.post("/author/demo/", {"add": "module", "title": "First steps"})
    for title in "Zebra", "Apple":
        client.post("/author/demo/", {"add": "lesson", "title": title})
    tab = Tab(author, Lesson.objects.get(slug="zebra"))
    tab.press("attach", image=File("flow.png", png()))
    tab.press("publish")

    data = client.post("/author/demo/export.zip").content

    archive = zipfile.ZipFile(io.BytesIO(data))
    assert {png(), tab.text.encode()} <= set(map(archive.read, archive.namelist()))
    assert "There is nothing to change" in upload(client, data)


def test_keys_in_doubt_are_asked_about_once_and_call_no_course_another(client):
    def send(**fields):
        file = File("quiz.json", BANK.encode())
        return client.post(IMPORT, {"file": file, "import": "", **fields})

    asked = send()

    assert "Count the options in quiz.json from 0" in words(asked)
    assert "another course" not in words(asked)
    assert "Imported." in words(send(agreed=agreement(asked)))
    assert "There is nothing to change." in words(send())
