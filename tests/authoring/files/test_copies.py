"""Several people, each with a copy of the course's files."""

import re
from io import BytesIO
from shutil import copytree
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile as File
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from authoring.exporting import export_course
from authoring.importing import import_course
from courses.models import Lesson, Revision
from formats.folders.tree import read_upload
from tests.authoring.files.folders import (
    BANK,
    Terminal,
    as_bytes,
    attempt,
    contents,
    exported,
    lesson,
    load,
    parley,
    png,
    without,
    write,
    zipped,
)
from tests.factories import client_of, give_role, make_user, publish

pytestmark = pytest.mark.django_db

FILES = {f"{x}.md": f"# {x}\n\n{x} one.\n\n{x} two.\n\n{x} three.\n" for x in ("a", "b", "c")}
NEW = "# New\n\nWritten in one copy only.\n"


def text(slug):
    return lesson(slug).published.source


def live():
    return [x.slug for x in Lesson.objects.live().in_order()]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def send(path, *options):
    ok, output = parley("import", path, "--course", "demo", *options)
    assert ok, output
    return output


@pytest.fixture
def copies(tmp_path):
    load(FILES)
    assert parley("export", "demo", tmp_path / "ann")[0]
    return tmp_path / "ann", copytree(tmp_path / "ann", tmp_path / "bob")


def test_a_corrected_bank_or_lesson_outlasts_an_older_export(tmp_path):
    load(FILES)
    send(write(tmp_path, {"sky.gift": "Sky? {~Blue =Red}"}) / "sky.gift")
    parley("export", "demo", tmp_path / "copy")
    send(write(tmp_path, {"sky.gift": "Sky? {=Blue ~Red}"}) / "sky.gift")
    send(write(tmp_path, {"a.md": FILES["a.md"].replace("one", "fixed")}) / "a.md")
    edit(tmp_path / "copy/b.md", "two", "2")

    send(tmp_path / "copy")

    assert "- [x] Blue" in text("sky")
    assert "a fixed." in text("a")
    assert "b 2." in text("b")


def test_a_fixed_lesson_outlasts_the_folder_that_the_course_came_from(tmp_path):
    load(FILES)
    send(write(tmp_path, {"a.md": FILES["a.md"].replace("one", "fixed")}) / "a.md")
    assert load(FILES).changes == []


def test_one_file_from_an_old_export_is_merged_with_what_came_since(copies):
    ann, bob = copies
    edit(ann / "a.md", "one", "Ann")
    send(ann)
    edit(bob / "a.md", "three", "Bob")
    send(bob / "a.md")
    assert text("a") == "# a\n\na Ann.\n\na two.\n\na Bob.\n"


def test_the_second_coauthor_undoes_nothing_of_the_first(copies):
    ann, bob = copies
    edit(ann / "a.md", "one", "Ann")
    write(ann, {"new.md": NEW, "course.yml": "title: Demo\npass_mark: 90\n"})
    edit(bob / "a.md", "three", "Bob")
    (bob / "c.md").unlink()

    for folder in ann, bob, ann, bob:
        send(folder)

    assert text("a") == "# a\n\na Ann.\n\na two.\n\na Bob.\n"
    assert live() == ["a", "b", "new"]
    assert exported()["course.yml"] == b"title: Demo\npass_mark: 90\n"


def test_a_corrected_quiz_json_comes_back_as_it_was_sent(tmp_path):
    load(FILES | {"a.quiz.json": BANK})
    for name in "ann", "bob":
        parley("export", "demo", tmp_path / name)
    edit(tmp_path / "ann/a.quiz.json", '"correct": 1', '"correct":  0')
    edit(tmp_path / "bob/b.md", "one", "Bob")

    send(tmp_path / "ann")
    send(tmp_path / "bob")

    assert exported()["a.quiz.json"] == (tmp_path / "ann/a.quiz.json").read_bytes()


@pytest.mark.parametrize(
    ("side", "lines"), [("site", "a Ann."), ("files", "a Bob."), ("both", "a Ann.\na Bob.")]
)
def test_a_choice_settles_only_the_lines_that_clash_and_both_texts_stay(copies, side, lines):
    ann, bob = copies
    write(ann, {"a.md": "# a\n\na Ann.\n\na two, Ann.\n\na three.\n"})
    write(bob, {"a.md": "# a\n\na Bob.\n\na two.\n\na three, Bob.\n"})
    send(ann)

    assert not parley("import", bob, "--course", "demo")[0]
    send(bob, "--prefer", side)

    assert (
        text("a")
        == lesson("a").latest.source
        == f"# a\n\n{lines}\n\na two, Ann.\n\na three, Bob.\n"
    )
    history = set(lesson("a").revisions.values_list("source", flat=True))
    assert {(ann / "a.md").read_text(), (bob / "a.md").read_text()} <= history
    assert "Nothing changed" in send(bob)


def test_two_new_lessons_of_one_name_clash(copies):
    ann, bob = copies
    send(write(ann, {"new.md": NEW}))
    assert not parley("import", write(bob, {"new.md": "# Mine\n"}), "--course", "demo")[0]


def test_a_folder_can_be_edited_again_and_its_edits_taken_back(copies):
    ann, _ = copies
    before = contents(ann)
    for old, new in ("one", "first"), ("first", "second"):
        edit(ann / "a.md", old, new)
        send(write(ann, {"new.md": NEW}))
    (ann / "new.md").unlink()

    send(write(ann, {"a.md": before["a.md"]}))

    assert (text("a"), live()) == (FILES["a.md"], ["a", "b", "c"])


def test_a_folder_that_has_moved_is_known_by_the_edits_that_it_holds(copies):
    ann, _ = copies
    for name in "a.md", "b.md", "c.md":
        edit(ann / name, "one", "first")
    send(ann)
    edit(ann / "a.md", "first", "second")
    send(ann.rename(ann.with_name("moved")))
    assert "a second." in text("a")


def test_exporting_again_changes_nothing_for_git(copies):
    ann, bob = copies
    assert parley("export", "demo", ann)[0]
    assert contents(ann) == contents(bob)


def download(client):
    archive = ZipFile(BytesIO(client.post("/author/demo/export.zip").content))
    return {path: archive.read(path).decode() for path in archive.namelist()}


def upload(client, files):
    fields = {"file": File("demo.zip", zipped(files)), "import": ""}
    return "Imported." in client.post("/author/demo/import/", fields).text


@pytest.fixture
def ann():
    return client_of(give_role(make_user("ann"), load(FILES).course, "author"))


def test_one_person_may_upload_what_two_others_made_of_one_download(ann):
    files = download(ann)
    assert upload(ann, files | {"a.md": files["a.md"].replace("one", "Bob"), "new.md": NEW})
    assert upload(ann, files | {"a.md": files["a.md"].replace("three", "Cat")})
    assert (text("a"), live()[-1]) == ("# a\n\na Bob.\n\na two.\n\na Cat.\n", "new")


def test_coauthors_with_a_folder_that_names_no_export_undo_nothing_either(ann):
    bob = client_of(give_role(make_user("bob"), lesson("a").course, "author"))
    assert upload(ann, FILES | {"a.md": FILES["a.md"].replace("one", "Ann"), "new.md": NEW})
    assert upload(bob, FILES | {"a.md": FILES["a.md"].replace("three", "Bob")})
    assert (text("a"), live()[-1]) == ("# a\n\na Ann.\n\na two.\n\na Bob.\n", "new")


@pytest.mark.parametrize("shared", [{}, {"b.md": "# b\n\nBoth.\n", "c.md": "# c\n\nBoth.\n"}])
def test_two_copies_of_one_download_that_change_one_line_clash(ann, shared):
    files = download(ann) | shared
    first = FILES["a.md"].replace("one", "Bob").replace("three", "Bob too")
    assert upload(ann, files | {"a.md": first})
    assert not upload(ann, files | {"a.md": FILES["a.md"].replace("one", "Cat")})
    assert text("a") == first


def test_a_copy_that_holds_most_of_the_last_upload_undoes_none_of_the_rest(ann):
    files = download(ann) | {"b.md": "# b\n\nBoth.\n", "c.md": "# c\n\nBoth.\n"}
    assert upload(ann, files | {"a.md": FILES["a.md"].replace("one", "Bob")})
    upload(ann, files)
    assert "a Bob." in text("a")


def test_a_zip_that_is_edited_further_does_not_repeat_an_edit_that_was_undone(ann):
    files = download(ann) | {"a.md": FILES["a.md"].replace("one", "Ann")}
    assert upload(ann, files)
    publish(lesson("a"), FILES["a.md"])
    assert upload(ann, files | {"new.md": NEW})
    assert text("a") == FILES["a.md"]


def test_an_unmarked_folder_asks_before_it_takes_a_lesson_back_to_an_older_text(ann):
    assert upload(ann, FILES | {"a.md": FILES["a.md"].replace("one", "Bob")})
    stale = FILES | {"b.md": FILES["b.md"].replace("one", "Cat")}
    assert not upload(ann, stale)
    assert "a Bob." in text("a")
    stale["a.md"] = FILES["a.md"].replace("three", "Cat")
    assert load(stale, author=lesson("a").latest.author).losses == ["Undo earlier edits to a.md"]


@pytest.mark.parametrize("line", ["one", "three"])
def test_a_coauthors_lesson_from_an_older_unmarked_copy_asks(line):
    course = load(FILES).course
    load(FILES | {"a.md": FILES["a.md"].replace("one", "Ann")})
    bob = client_of(give_role(make_user("bob"), course, "author"))
    file = File("a.md", FILES["a.md"].replace(line, "Bob").encode())

    page = bob.post("/author/demo/import/", {"file": file, "import": ""})

    assert "Undo earlier edits to a.md" in page.text
    assert "without a zip" not in page.text
    assert "a Ann." in text("a")


def test_a_second_unmarked_zip_that_changes_the_same_line_asks(ann):
    assert upload(ann, FILES | {"a.md": FILES["a.md"].replace("one", "Bob")})
    assert not upload(ann, FILES | {"a.md": FILES["a.md"].replace("one", "Cat")})
    assert upload(ann, FILES | {"a.md": FILES["a.md"].replace("one", "Bob").replace("two", "2")})
    assert text("a") == "# a\n\na Bob.\n\na 2.\n\na three.\n"


@pytest.mark.parametrize(("second", "stays"), [("ann", "a Cat."), ("cat", "a Ann.")])
def test_an_unmarked_folder_reworks_a_line_unasked_only_in_its_own_place(
    tmp_path, monkeypatch, second, stays
):
    load(FILES)
    monkeypatch.setattr("sys.stdin", Terminal("n\n"))
    for folder, name in ("ann", "Ann"), (second, "Cat"):
        files = FILES | {"a.md": FILES["a.md"].replace("one", name)}
        parley("import", write(tmp_path / folder, files), "--course", "demo")
    assert stays in text("a")


@pytest.mark.parametrize("inside", ["", "courses/demo"])
def test_a_script_with_a_fresh_checkout_each_time_goes_on(tmp_path, inside):
    for name in "one", "first", "second":
        checkout = write(tmp_path / name, {".git/HEAD": "ref: refs/heads/main\n"})
        send(write(checkout / inside, FILES | {"a.md": FILES["a.md"].replace("one", name)}))
    assert "a second." in text("a")


@pytest.mark.parametrize("line", ["one", "three"])
def test_a_script_does_not_let_a_second_unmarked_copy_undo_the_first(tmp_path, line):
    send(write(tmp_path / "start", FILES))
    send(write(tmp_path / "ann", FILES | {"a.md": FILES["a.md"].replace("one", "Ann")}))
    bob = write(tmp_path / "bob", FILES | {"a.md": FILES["a.md"].replace(line, "Bob")})

    ok, output = parley("import", bob, "--course", "demo")

    assert (ok, "add --yes" in output, "a Ann." in text("a")) == (False, True, True)
    send(bob, "--yes")
    assert "a Bob." in text("a")


@pytest.mark.parametrize(
    ("change", "asked"),
    [
        ({"cover.png": png(9)}, "cover.png"),
        ({"course.yml": "cover: cover.png\nlanguage: ar\n"}, "the course's language"),
        ({"README.md": "# Demo\n\nCorrected.\n"}, "README.md"),
    ],
    ids=["picture", "setting", "description"],
)
def test_a_stale_unmarked_copy_asks_before_it_undoes_a_picture_or_a_setting(change, asked):
    start = FILES | {"cover.png": png(3), "course.yml": "cover: cover.png\n", "README.md": "# Demo"}
    load(start)
    assert load(start | change).losses == []
    assert load(start | change | {"b.md": FILES["b.md"].replace("one", "Ann")}).losses == []

    stale = start | {"b.md": FILES["b.md"].replace("one", "Ann")}

    assert f"Undo earlier edits to {asked}" in load(stale).losses


def test_two_edits_of_the_description_merge_as_a_lessons_do(tmp_path):
    course = load(FILES | {"README.md": "# Demo\n\nOne.\n\nTwo.\n"}).course
    for name, old in ("ann", "One"), ("bob", "Two"), ("cat", "Two"):
        parley("export", "demo", tmp_path / name)
        edit(tmp_path / name / "README.md", old, name)

    send(tmp_path / "ann")
    send(tmp_path / "bob")
    assert not parley("import", tmp_path / "cat", "--course", "demo")[0]
    send(tmp_path / "cat", "--prefer", "both")

    course.refresh_from_db()
    assert course.description == "# Demo\n\nann.\n\nbob.\ncat.\n"


def test_combining_is_not_advised_for_two_pictures(copies):
    ann, bob = copies
    send(write(ann, {"pot.png": png(3)}))

    ok, output = parley("import", write(bob, {"pot.png": png(9)}), "--course", "demo")

    assert (ok, "--prefer site" in output, "--prefer both" in output) == (False, True, False)


def test_a_setting_that_is_taken_away_is_reported_as_removed():
    load(FILES | {"course.yml": "language: ar\n"})
    assert load(FILES).changes == ["Removed the course's language"]


@pytest.mark.parametrize(
    ("place", "gone", "options", "left"),
    [
        ("elsewhere", "bc", [], 3),
        ("elsewhere", "bc", ["--yes"], 1),
        ("elsewhere", "c", [], 2),
        ("course", "bc", [], 1),
    ],
)
def test_a_script_stops_only_when_a_new_place_lacks_most_of_the_course(
    tmp_path, place, gone, options, left
):
    send(write(tmp_path / "course", FILES))
    folder = tmp_path / place if place == "course" else write(tmp_path / place, FILES)
    for name in gone:
        (folder / f"{name}.md").unlink()

    ok, output = parley("import", folder, "--course", "demo", *options)

    assert (len(live()), ok, "add --yes" in output) == (left, left < 3, left == 3)


def test_restoring_a_revision_brings_back_the_files_that_it_was_written_with(ann, client):
    shown = "# a\n\n![Pot](my%20pot.png) [Plan][1] plan.pdf\n\n[1]: ./plan.pdf\n"
    load(FILES | {"a.md": shown, "my pot.png": png(3), "plan.pdf": "Old"}, access="public")
    old = lesson("a").latest
    load(FILES | {"a.md": shown + "\nLarger.\n", "my pot.png": png(9), "plan.pdf": "New"})

    ann.post(f"/author/demo/lessons/a/history/{old.pk}/")
    publish(lesson("a"), lesson("a").latest.source)

    page = client.get("/courses/demo/a/").text
    addresses = re.findall(r'"(/courses/demo/-/files/[^"]+)"', page)
    assert [client.get(address).getvalue() for address in addresses] == [png(3), b"Old"]
    assert "</a> plan.pdf" in page
    assert {png(3), png(9), b"Old", b"New"} <= set(exported().values())


EXERCISE = """# a

One.

```exercise
id: double
title: Double
starter: x = 1
tests: {file: check.py}
solution: x = 2
```
"""
CHECK = "def test_x():\n    assert x == 2\n"


def test_a_file_cannot_be_taken_from_under_an_exercise():
    load({"a.md": EXERCISE, "check.py": CHECK})
    assert "check.py is not in the course" in str(*attempt({"a.md": EXERCISE}).errors)


def test_an_exercises_file_does_not_change_unasked_while_its_lesson_is_held_back():
    load({"a.md": EXERCISE, "check.py": CHECK})
    publish(lesson("a"), EXERCISE.replace("One", "Mine"))
    files = {"a.md": EXERCISE.replace("One", "Theirs"), "check.py": CHECK.replace("2", "3")}

    [asked] = load(files, prefer="site", dry_run=True).losses

    assert "Change check.py under the exercise in a.md" in asked
    assert load(files, prefer="files").losses == []


def test_a_picture_that_is_replaced_stays_for_the_revisions_that_showed_it(ann, client):
    shown = FILES | {"a.md": "# a\n\n![Pot](pot.png)\n"}
    load(shown | {"pot.png": png(3)}, access="public")
    old = lesson("a").latest
    load(shown | {"a.md": shown["a.md"] + "\nLarger.\n", "pot.png": png(9)})

    page = ann.get(f"/author/demo/lessons/a/history/{old.pk}/").text
    [address] = re.findall(r'<img src="(/courses/demo/-/files/[^"]+)"', page)

    assert ann.get(address).getvalue() == png(3)
    assert client.get(address).status_code == 404
    assert [path for path in exported() if path.endswith(".png")] == ["pot.png"]
    assert "<img" not in ann.get(f"/author/demo/lessons/a/history/{lesson('a').latest_id}/").text
    for width in 3, 9:
        load(shown | {"pot.png": png(width)})
    assert ann.get(address).getvalue() == png(3)


def test_an_old_revision_keeps_its_image_and_brings_it_back(client):
    shown = FILES["a.md"] + "\n![Pot](my%20pot.png)\n"
    load(FILES | {"a.md": shown, "my pot.png": png()}, access="public")
    address = "/courses/demo/-/files/my%20pot.png"

    assert "Removed file my pot.png" in load(FILES).changes
    assert (client.get(address).status_code, "my pot.png" in exported()) == (404, False)
    publish(lesson("a"), shown)

    assert client.get(address).getvalue() == exported()["my pot.png"] == png()


def test_an_archived_lesson_keeps_its_image_and_its_handout(client):
    gone = {"d/README.md": "# D\n\n![Pot](pot.png)", "d/pot.png": png(), "d/handouts/a.pdf": "A"}
    load(FILES | gone, access="public")
    load(FILES)
    Lesson.objects.update(archived=False)
    for path in "d/pot.png", "d/handouts/a.pdf":
        assert client.get(f"/courses/demo/-/files/{path}").status_code == 200


def test_a_file_that_is_removed_from_under_its_link_is_no_longer_served(client):
    files = FILES | {"a.md": "# a\n\n[Key](key.pdf)"}
    load(files | {"key.pdf": "Secret"}, access="public")
    assert load(files).losses == ["Delete key.pdf, which a.md links to"]
    assert client.get("/courses/demo/-/files/key.pdf").status_code == 404


@pytest.mark.parametrize(("config", "status"), [("", 200), ("exclude: [img/]", 404)])
def test_a_picture_that_is_still_shown_stays_unless_it_is_excluded(client, config, status):
    files = FILES | {"a.md": "# a\n\n![Pot](img/pot.png)", "img/pot.png": png()}
    load(files, access="public")
    load(files | {"course.yml": config} if config else without(files, "img/pot.png"))
    assert client.get("/courses/demo/-/files/img/pot.png").status_code == status


class Person:
    """Each edit writes a word of its own, so that it can be looked for afterwards."""

    def __init__(self, name, course):
        self.user, self.course = give_role(make_user(name), course, "author"), course
        self.export()

    def export(self):
        files = export_course(self.course, download=True).files
        self.files = {path: data.decode() for path, data in files.items()}
        self.written, self.erased, self.edited = set(), set(), None

    def page(self, number):
        pages = sorted(path for path in self.files if path.endswith(".md"))
        return pages[number % len(pages)]

    def edit(self, number, word):
        self.edited = self.page(number)
        self.files[self.edited], erased = rewritten(self.files[self.edited], number, word)
        self.written.add(word)
        self.erased |= erased

    def add(self, number, word):
        self.files[f"{word}.md"] = f"# {word}\n\n{word}x\n\n{word}y\n"
        self.written.add(word)

    def remove(self, number, word):
        if (path := self.page(number)) != "a.md":
            self.erased |= words_in(self.files.pop(path))
            self.edited = None

    def send(self, side, alone):
        """Return the words that were sent, and those that this person chose to give up."""
        if alone:
            tree = read_upload(self.edited, self.files[self.edited].encode())
        else:
            tree = read_upload("demo.zip", zipped(as_bytes(self.files)))
        given_up = set(self.erased)
        report = import_course(tree, "demo", author=self.user)
        for clash in report.clashes:
            if clash.texts:
                on_site, in_files = map(words_in, clash.texts)
                given_up |= {"site": in_files - on_site, "files": on_site - in_files}.get(
                    side, set()
                )
            else:  # A whole lesson, which one side has removed.
                slug = re.search("“(.*)”", clash.message)[1]
                given_up |= words_in(text(slug) + self.files.get(f"{slug}.md", ""))
        if report.clashes:
            sides = {x.key: side if x.texts or side != "both" else "site" for x in report.clashes}
            report = import_course(tree, "demo", author=self.user, prefer=sides)
        assert report.ok
        sent = words_in(self.files[self.edited]) if alone else self.written
        return (sent & self.written) - self.erased, given_up


def words_in(source):
    return set(re.findall(r"\bword\d+\b", source))


def rewritten(source, number, word):
    """The text with one paragraph replaced, and the words that it had."""
    paragraphs = source.rstrip("\n").split("\n\n")
    place = 1 + number // 3 % (len(paragraphs) - 1)
    old, paragraphs[place] = paragraphs[place], word
    return "\n\n".join(paragraphs) + "\n", words_in(old)


ACTIONS = ["edit", "edit", "edit", "send", "send", "send one", "export", "add", "remove", "browser"]
STEPS = st.tuples(
    st.integers(0, 1),
    st.sampled_from(ACTIONS),
    st.integers(0, 8),
    st.sampled_from(["site", "files", "both"]),
)


@settings(max_examples=settings.default.max_examples // 2)
@given(st.lists(STEPS, min_size=12, max_size=24))
def test_in_any_order_no_edit_disappears_unless_someone_chose_that(steps):
    with transaction.atomic():
        course = load(without(FILES, "c.md")).course
        people = [Person(name, course) for name in ("ann", "bob")]
        sent, given_up = set(), set()
        for count, (who, action, number, side) in enumerate(steps):
            person, word = people[who], f"word{count}"
            if action == "export":
                person.export()
            elif action == "browser":
                source, erased = rewritten(text("a"), number, word)
                publish(lesson("a"), source)
                sent, given_up = sent | {word}, given_up | erased
            elif action.startswith("send"):
                words, lost = person.send(side, alone=action == "send one" and person.edited)
                sent, given_up = sent | words, given_up | lost
            else:
                getattr(person, action)(number, word)

            assert sent - given_up <= words_in(" ".join(map(text, live())))
        assert sent <= words_in(" ".join(Revision.objects.values_list("source", flat=True)))
        transaction.set_rollback(True)
