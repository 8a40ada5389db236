"""`parley import` with nobody to ask: it goes on only where whoever edited the files chose so."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.authoring.files.folders import lesson, parley, png, write, zipped
from tests.authoring.files.test_copies import (
    FILES,
    NEW,
    edit,
    live,
    rewritten,
    send,
    text,
    words_in,
)
from tests.factories import publish

pytestmark = pytest.mark.django_db

LATER = {
    "a new lesson": {"new.md": NEW},
    "an edit": {"a.md": FILES["a.md"].replace("one", "Ann")},
    "a paragraph": {"a.md": FILES["a.md"].replace("a one.", "Ann.\n\na one.")},
    "a setting": {"course.yml": "pass_mark: 90\n"},
}
each_change = pytest.mark.parametrize("change", LATER.values(), ids=LATER)


def stops(path):
    ok, output = parley("import", path, "--course", "demo")
    return not ok and "add --yes" in output


def git(folder, *arguments):
    person = ["-c", "user.name=Ann", "-c", "user.email=ann@example.org"]
    unconfigured = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", "-C", folder, *person, *arguments]
    subprocess.run(command, check=True, capture_output=True, env=unconfigured)


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "Edit")
    return folder


def clone(folder, name, *options):
    git(folder.parent, "clone", *options, folder.as_uri(), name)
    return folder.with_name(name)


@pytest.fixture
def ann(tmp_path):
    git(write(tmp_path / "ann", FILES), "init")
    send(commit(tmp_path / "ann"))
    return tmp_path / "ann"


@each_change
@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize("depth", [[], ["--depth=1"]], ids=["whole", "shallow"])
def test_a_clone_that_was_not_pulled_undoes_nothing(ann, change, committed, depth):
    bob = clone(ann, "bob", *depth)
    write(ann, change)
    send(commit(ann) if committed else ann)
    edit(bob / "a.md", "three", "Bob")

    assert stops(commit(bob))


def test_a_clone_that_was_not_pulled_does_not_replace_a_line_that_both_changed(ann):
    bob = clone(ann, "bob")
    send(commit(write(ann, LATER["an edit"])))
    edit(bob / "a.md", "one", "Bob")

    assert "Pull first" in parley("import", commit(bob), "--course", "demo")[1]
    assert "a Ann." in text("a")
    send(bob, "--yes")
    assert "a Bob." in text("a")


def test_a_clone_from_before_the_first_import_archives_nothing(tmp_path):
    git(write(tmp_path / "ann", FILES), "init")
    bob = clone(commit(tmp_path / "ann"), "bob")
    send(commit(write(tmp_path / "ann", {"new.md": NEW})))
    assert stops(bob)


def test_a_clone_that_lacks_a_lesson_which_was_never_committed_does_not_archive_it(ann):
    send(write(ann, {"new.md": NEW}))
    edit(ann / "b.md", "one", "Ann")
    git(ann, "commit", "--all", "--message", "Edit")
    send(ann)
    assert stops(clone(ann, "bob"))


def test_an_older_commit_in_the_same_checkout_stops(ann):
    send(commit(write(ann, {"new.md": NEW})))
    git(ann, "checkout", "HEAD~")
    assert stops(ann)


@each_change
@pytest.mark.parametrize("committed_first", [True, False])
def test_a_new_clone_brings_in_what_was_reverted_in_git(ann, change, committed_first):
    write(ann, change)
    send(commit(ann) if committed_first else ann)
    git(ann if committed_first else commit(ann), "revert", "--no-edit", "HEAD")

    assert "Nothing changed" not in send(clone(ann, "build"))
    assert (text("a"), live()) == (FILES["a.md"], ["a", "b", "c"])


def test_a_course_may_be_one_folder_of_a_repository(tmp_path):
    git(write(tmp_path / "ann", {"README.md": "Ours"}), "init")
    for files in FILES, {"new.md": NEW}:
        write(tmp_path / "ann/courses/demo", files)
        send(commit(tmp_path / "ann") / "courses/demo")
    git(tmp_path / "ann", "revert", "--no-edit", "HEAD")

    send(clone(tmp_path / "ann", "build") / "courses/demo")

    assert live() == ["a", "b", "c"]


def test_two_clones_of_an_export_merge_and_can_change_what_they_pulled(ann):
    parley("export", "demo", ann)
    bob = clone(commit(ann), "bob")
    send(commit(write(ann, LATER["an edit"] | LATER["a new lesson"])))
    edit(bob / "b.md", "one", "Bob")
    send(commit(bob))
    assert ("a Ann." in text("a"), live()) == (True, ["a", "b", "c", "new"])

    git(bob, "pull", "--no-rebase", "--no-edit")
    edit(bob / "a.md", "Ann", "Bob")
    (bob / "new.md").unlink()
    send(commit(bob))

    assert ("a Bob." in text("a"), live()) == (True, ["a", "b", "c"])


def test_a_shallow_clone_each_time_can_edit_a_line_again_and_remove_an_old_lesson(ann):
    (ann / "c.md").unlink()
    for old, new in ("one", "first"), ("first", "second"):
        edit(ann / "a.md", old, new)
        send(clone(commit(ann), new, "--depth=1"))
    assert ("a second." in text("a"), live()) == (True, ["a", "b"])


def test_without_git_installed_a_checkout_still_imports(ann, monkeypatch):
    monkeypatch.setenv("PATH", "")
    for old, new in ("one", "first"), ("first", "second"):
        edit(ann / "a.md", old, new)
        send(ann)
    assert "a second." in text("a")


def put_in_place(other, folder, how):
    if how != "copied over it":
        shutil.rmtree(folder)
    if how == "moved":
        other.rename(folder)
    else:
        shutil.copytree(other, folder, dirs_exist_ok=True)


@pytest.mark.parametrize("how", ["moved", "copied", "copied over it"])
@pytest.mark.parametrize("exported", [False, True])
def test_another_copy_at_the_same_path_undoes_nothing(tmp_path, how, exported):
    folder = write(tmp_path / "course", FILES)
    send(folder)
    if exported:
        parley("export", "demo", folder)
    other = shutil.copytree(folder, tmp_path / "other")
    send(write(folder, LATER["an edit"] | LATER["a new lesson"]))
    edit(other / "a.md", "three", "Bob")

    put_in_place(other, folder, how)

    assert stops(folder)


@each_change
def test_another_zip_at_the_same_path_undoes_nothing(tmp_path, change):
    for files in FILES, FILES | change:
        send(write(tmp_path, {"demo.zip": zipped(files)}) / "demo.zip")
    assert stops(write(tmp_path, {"demo.zip": zipped(FILES)}) / "demo.zip")


def test_the_folder_itself_can_drop_a_lesson_that_it_added(tmp_path):
    send(write(tmp_path, FILES))
    send(write(tmp_path, {"new.md": NEW}))
    (tmp_path / "new.md").unlink()
    send(tmp_path)
    assert live() == ["a", "b", "c"]


@pytest.mark.parametrize("removed", ["c.md", "key.pdf"])
@pytest.mark.parametrize("depth", [[], ["--depth=1"]], ids=["whole", "shallow"])
def test_a_clone_that_was_not_pulled_brings_back_nothing_that_was_removed(ann, removed, depth):
    send(commit(write(ann, {"key.pdf": "Secret"})))
    bob = clone(ann, "bob", *depth)
    (ann / removed).unlink()
    send(commit(ann))

    assert stops(bob)


@pytest.mark.parametrize("setting", ["access: {}", "title: {}"])
def test_an_older_copy_with_a_setting_of_its_own_undoes_no_other(ann, setting):
    send(commit(write(ann, {"course.yml": setting.format("public")})))
    bob = clone(ann, "bob", "--depth=1")
    send(commit(write(ann, {"course.yml": setting.format("invited")})))
    write(bob, {"course.yml": setting.format("public") + "\npass_mark: 90"})

    assert stops(commit(bob))


def test_access_that_only_the_option_states_is_no_edit(tmp_path):
    for name, access in ("one", "public"), ("two", "invited"), ("three", "public"):
        send(write(tmp_path / name, FILES), "--access", access)


@pytest.mark.parametrize("sent", ["", "a.md"], ids=["folder", "lesson"])
def test_one_lesson_from_an_older_copy_undoes_nothing(tmp_path, sent):
    send(write(tmp_path / "ann", FILES) / sent)
    send(write(tmp_path / "ann", LATER["an edit"]) / sent)
    bob = write(tmp_path / "bob", {"a.md": FILES["a.md"].replace("three", "Bob")})

    assert stops(bob / "a.md")
    send(bob / "a.md", "--yes")
    assert text("a") == (bob / "a.md").read_text()


def test_one_lesson_brings_back_no_older_picture(tmp_path):
    shown = {"a.md": FILES["a.md"] + "\n![Pot](pot.png)\n", "pot.png": png(3)}
    send(write(tmp_path / "ann", shown))
    send(write(tmp_path / "ann", {"pot.png": png(9)}))
    edit(write(tmp_path / "bob", shown) / "a.md", "three", "Bob")

    assert stops(tmp_path / "bob/a.md")


def test_one_lesson_can_have_a_line_edited_again(ann):
    for old, new in ("one", "first"), ("first", "second"), ("second", "third"):
        edit(ann / "a.md", old, new)
        send(ann / "a.md")
    assert "a third." in text("a")


def test_a_folder_that_is_built_afresh_can_edit_again_and_remove(tmp_path):
    for name, lessons in ("one", "abc"), ("first", "ab"), ("second", "ab"):
        shutil.rmtree(tmp_path / "build", ignore_errors=True)
        files = FILES | {"a.md": FILES["a.md"].replace("one", name)}
        send(write(tmp_path / "build", {f"{x}.md": files[f"{x}.md"] for x in lessons}))
        assert (f"a {name}." in text("a"), live()) == (True, list(lessons))


STEPS = st.tuples(
    st.sampled_from(["ann", "bob", "cat"]),
    st.sampled_from(["edit", "edit", "add", "remove", "send", "send", "send", "copy", "browser"]),
    st.integers(0, 8),
)


@settings(max_examples=settings.default.max_examples // 4)
@given(st.booleans(), st.lists(STEPS, min_size=15, max_size=30))
def test_whichever_copy_a_script_imports_no_edit_disappears_unless_someone_erased_it(
    exported, steps
):
    with transaction.atomic(), TemporaryDirectory() as name:
        root = Path(name)
        send(write(root / "ann", FILES))
        if exported:
            parley("export", "demo", root / "ann")
        folders = {x: shutil.copytree(root / "ann", root / x) for x in ("bob", "cat")}
        folders["ann"] = root / "ann"
        shown, erased = set(), set()
        for count, (person, action, number) in enumerate(steps):
            folder, word = folders[person], f"word{count}"
            pages = sorted(folder.glob("*.md"))
            page = pages[number % len(pages)]
            if action == "edit":
                source, gone = rewritten(page.read_text(), number, word)
                page.write_text(source)
                erased |= gone
            elif action == "add":
                write(folder, {f"new{count}.md": f"# New {count}\n\n{word}\n\nEnd {count}.\n"})
            elif action == "remove" and page.name != "a.md":
                erased |= words_in(page.read_text())
                page.unlink()
            elif action == "copy":
                folders[person] = shutil.copytree(folders["ann"], root / word)
            elif action == "browser":
                source, gone = rewritten(text("a"), number, word)
                publish(lesson("a"), source)
                erased |= gone
            elif action == "send":
                parley("import", folder, "--course", "demo")

            on_site = words_in(" ".join(map(text, live())))
            assert shown - erased <= on_site
            shown |= on_site
        transaction.set_rollback(True)
