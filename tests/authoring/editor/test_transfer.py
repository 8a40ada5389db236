import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile as File

from courses.models import Lesson
from tests.authoring.editor.tab import Tab, png, words

IMPORT = "/author/demo/import/"
FILES = {"basics/1-intro.md": "# Intro\n\nOne.\n", "basics/2-tools.md": "# Tools\n\nTwo.\n"}


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for path, text in files.items():
            archive.writestr(f"course/{path}", text)
    return stream.getvalue()


def upload(client, data, button="import", **fields):
    return words(client.post(IMPORT, {"file": File("course.zip", data), button: "", **fields}))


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
