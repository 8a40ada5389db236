import json
from io import BytesIO
from zipfile import ZIP_BZIP2, ZIP_LZMA, ZipFile, ZipInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from authoring.linting import lint_tree
from courses.models import Asset, Course, Lesson
from formats.folders import tree
from formats.folders.findings import FileError
from formats.folders.tree import read_upload
from tests.authoring.files.folders import (
    BANK,
    COURSE,
    ERRORS,
    INTRO,
    TOOLS,
    Terminal,
    as_bytes,
    lesson,
    load,
    outline,
    parley,
    png,
    write,
    zipped,
)
from tests.factories import publish

pytestmark = pytest.mark.django_db


def test_import_prints_the_address_the_audience_and_what_was_skipped(tmp_path):
    folder = write(tmp_path / "My Course", {"a.md": TOOLS, "LICENSE": "MIT"})

    assert parley("import", folder) == (
        True,
        "Skipped LICENSE: not course files\n"
        "Added course “My Course”\n"
        "Added lesson a.md\n"
        "“My Course” has 1 lesson and 1 question, at /courses/my-course/\n"
        "Who can see it: only its staff and its classes (--access invited).\n",
    )


def test_a_namesake_with_no_lesson_in_common_needs_the_course_named(tmp_path):
    load(COURSE)
    folder = write(tmp_path / "demo", {"intro.md": "# Bread\n\nFlour, water, salt."})

    for path in folder, write(tmp_path, {"demo.md": "# Bread"}) / "demo.md":
        ok, output = parley("import", path)
        assert not ok
        assert "--course" in output

    assert Lesson.objects.live().count() == 3
    assert parley("import", folder, "--course", "demo")[0]


def test_a_clash_fails_until_a_side_is_chosen(tmp_path):
    load(COURSE)
    publish(lesson("intro"), INTRO + "Alpha")
    folder = write(tmp_path / "demo", COURSE | {"1-basics/1-intro.md": INTRO + "Beta"})

    ok, output = parley("import", folder)

    assert not ok
    assert "1-basics/1-intro.md" in output
    assert parley("import", folder, "--prefer", "files")[0]


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("a.md", "é".encode("latin-1"), "a.md:1: This file is not UTF-8 text"),
        ("a.zip", b"PK", "a.zip: This is not a zip file"),
        ("a.zip", zipped({"../a.md": "A"}), "leads outside the zip"),
        ("a.zip", zipped({"/a.md": "A"}), "leads outside the zip"),
        ("a.zip", zipped({"..\\a.md": "A"}), "leads outside the zip"),
        ("a.zip", zipped({"a.md": b"\0" * 21_000_000}), "a.md: This file is larger than 20 MB"),
        ("a.zip", zipped({}), "There are no lessons here"),
        ("a.zip", zipped({"a.md": "A", "parley-export.yml": ""}), "This names no export"),
        ("a.png", png(), "a.png:1:"),
        ("a.gift", b"Write an essay. {}", "None of its questions could be read"),
        ("other", None, "No such file or directory"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, name, data, expected):
    write(tmp_path, {name: data} if data else {})
    ok, output = parley("import", tmp_path / name)
    assert (ok, Course.objects.count()) == (False, 0)
    assert expected in output


@pytest.mark.parametrize("limit", ["MAX_COURSE_FILES", "MAX_COURSE_BYTES", "MAX_LISTED_FILES"])
def test_a_zip_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(tree, limit, 2)
    assert not parley("import", write(tmp_path, {"a.zip": zipped(COURSE)}) / "a.zip")[0]


def test_a_zipped_folder_reads_like_the_folder(tmp_path):
    load(COURSE)
    files = {f"repo-main/{path}": data for path, data in COURSE.items()} | {"__MACOSX/._a": "x"}
    _, output = parley("import", write(tmp_path, {"demo.zip": zipped(files)}) / "demo.zip")
    assert "Nothing changed" in output


@pytest.mark.parametrize(("encoding", "warned"), [("cp850", True), ("utf-8", False)])
def test_a_zip_that_does_not_state_how_its_names_are_written_opens(tmp_path, encoding, warned):
    files = {"Kurs/1-Einführung.md": "# E\n\n![Ü](Übung.png)", "Kurs/Übung.png": png()}
    # Python flags every name but a plain one, so plain ones are swapped for the real bytes.
    plain = {path.encode(encoding): "x" * len(path.encode(encoding)) for path in files}
    data = zipped(dict(zip(plain.values(), files.values(), strict=True)))
    for name, stand_in in plain.items():
        data = data.replace(stand_in.encode(), name)

    ok, output = parley("import", write(tmp_path, {"demo.zip": data}) / "demo.zip")

    assert ok, output
    assert 'width="3"' in lesson("einführung").published.parts[0]
    assert ("read as Western European" in output) == warned


@pytest.mark.parametrize(
    ("typed", "options", "left"), [("\n", [], 3), ("y\n", [], 1), ("", ["--yes"], 1)]
)
def test_at_a_terminal_an_import_asks_before_it_archives(
    tmp_path, monkeypatch, typed, options, left
):
    load(COURSE)
    monkeypatch.setattr("sys.stdin", Terminal(typed))

    _, output = parley("import", write(tmp_path / "demo", {"intro.md": INTRO}), *options)

    assert ("Archive 2-more/1-errors.md" in output) == bool(typed)
    assert Lesson.objects.live().count() == left


@pytest.mark.parametrize(("typed", "lessons"), [("\n", 0), ("y\n", 1)])
def test_an_import_asks_about_keys_that_could_count_from_0_or_1(
    tmp_path, monkeypatch, typed, lessons
):
    monkeypatch.setattr("sys.stdin", Terminal(typed))
    folder = write(tmp_path / "demo", {"sky.md": INTRO, "sky.quiz.json": BANK})

    _, output = parley("import", folder)

    assert "sky.quiz.json from 0, so that its first answer is “Sky”, not “Grass”" in output
    assert '"countFrom"' in output
    assert Lesson.objects.count() == lessons


def test_keys_are_asked_about_once_and_never_in_the_dialect_with_stages():
    files = {"sky.md": INTRO, "sky.quiz.json": BANK}
    staged = json.dumps([item | {"stage": "pre"} for item in json.loads(BANK)])

    assert len(load(files).losses) == 1
    assert load(files | {"more.md": ERRORS}).losses == []
    assert load(files | {"more.md": ERRORS, "sky.quiz.json": staged}).losses == []


def test_no_link_reaches_outside_the_folder(tmp_path):
    text = "![A](../secret.png) ![B](b.png) ![C](up/secret.png) ![D](%2e%2e/secret.png)"
    write(tmp_path, {"secret.png": png(), "secret.md": "Secret", "demo/a.md": text})
    for name, target in ("b.png", "secret.png"), ("b.md", "secret.md"), ("up", "."):
        (tmp_path / "demo" / name).symlink_to(tmp_path / target)
    link = ZipInfo("b.md")
    link.external_attr = 0o120777 << 16
    write(tmp_path, {"z.zip": zipped({"a.md": text, link: "../secret.md"})})

    for path in "demo", "demo/a.md", "z.zip":
        assert parley("import", tmp_path / path)[0]

    assert (Asset.objects.count(), Lesson.objects.count()) == (0, 3)


def test_one_lesson_becomes_a_course_with_only_the_files_that_it_links_to(tmp_path):
    write(
        tmp_path, {"guide.md": "# A guide\n\n![A](img/a.png)", "img/a.png": png(), "b.png": png()}
    )

    assert parley("import", tmp_path / "guide.md")[0]

    assert (Course.objects.get().title, outline("guide")) == ("A guide", [("", ["guide"])])
    assert Asset.objects.get().path == "img/a.png"
    assert "Nothing changed" in parley("import", tmp_path / "guide.md")[1]


def test_one_file_updates_its_lesson_in_place_and_archives_nothing(tmp_path):
    load(COURSE)
    files = COURSE | {"1-basics/1-intro.md": INTRO + "![A](a.png)", "1-basics/a.png": png()}
    write(tmp_path, files | {"new.md": "# New"})

    for path in "1-basics/1-intro.md", "new.md":
        assert parley("import", tmp_path / path, "--course", "demo")[0]

    assert outline() == [("Basics", ["intro", "tools"]), ("More", ["errors"]), ("", ["new"])]
    assert 'width="3"' in lesson("intro").published.parts[0]
    assert load(files).changes == []


def test_one_lesson_brings_the_bank_beside_it(tmp_path):
    write(tmp_path, {"01-sky/docs/en.md": INTRO, "01-sky/quiz.json": BANK})
    parley("import", tmp_path / "01-sky/docs/en.md", "--course", "demo")
    assert lesson("sky").published.question_count == 1


def test_a_bank_becomes_a_lesson_and_never_replaces_prose(tmp_path):
    load(COURSE)
    for answer in "Blue", "Grey":
        write(tmp_path, {"errors.gift": f"Sky? {{={answer} ~Red}}\n\nAn essay. {{}}"})
        ok, output = parley("import", tmp_path / "errors.gift", "--course", "demo")

    assert ok
    assert "errors.gift:3: warning: Question 2 was skipped" in output
    assert lesson("errors").published.source == ERRORS
    assert "- [x] Grey" in lesson("errors-2").published.source
    assert Lesson.objects.count() == 4


def test_two_banks_called_quiz_json_are_two_lessons(tmp_path):
    other = '[{"question": "What do bees make?", "options": ["Honey", "Milk"], "correct": 0}]'
    for bank in BANK, other, other.replace("Milk", "Tea"), BANK:
        parley("import", write(tmp_path, {"quiz.json": bank}) / "quiz.json", "--course", "demo")

    assert outline() == [("", ["quiz", "quiz-2"])]
    assert "Tea" in lesson("quiz-2").published.source


def test_an_exam_keeps_its_time_limit_and_its_domains(tmp_path):
    for right in 0, 1:
        questions = [
            {"domain": domain, "prompt": f"Q{n}?", "options": ["A", "B"], "correct": [right]}
            for n, domain in enumerate(["Basics", "Basics", "C# *tips*", None])
        ]
        exam = {"title": "Final <exam>", "timeLimitMinutes": 30, "questions": questions}
        parley("import", write(tmp_path, {"exam.json": json.dumps(exam)}) / "exam.json")

    revision = Lesson.objects.get().published
    assert (revision.title, revision.rules.minutes) == ("Final <exam>", 30)
    assert revision.question_sections == {"Basics": 2, "C# *tips*": 1, "Other questions": 1}
    assert "- [x] B" in revision.source
    assert "`quiz: {minutes: 30}`" in parley("convert", tmp_path / "exam.json")[1]
    beside = write(tmp_path / "in", {"a.md": INTRO, "a.quiz.json": json.dumps(exam)})
    assert "a.quiz.json: warning: To keep the file's time limit" in parley("lint", beside)[1]


@pytest.mark.parametrize("method", [ZIP_BZIP2, ZIP_LZMA])
def test_a_zip_that_cannot_be_unpacked_within_a_bound_is_refused(method):
    buffer = BytesIO()
    with ZipFile(buffer, "w", method) as archive:
        archive.writestr("a.md", INTRO)

    with pytest.raises(FileError, match="Zip it again"):
        read_upload("a.zip", buffer.getvalue())


NAMES = ["a.md", "README.md", "SUMMARY.md", "course.yml", "mkdocs.yml", "book.toml", "quiz.json"]
PIECES = ["# A\n", "- [A](a.md)\n", "nav:", "outline:", "lessons: ", "- ", "a.md", "[book]\n", BANK]
PIECES += ["\n", "  ", "{", "[", "]", ": ", "\0", "*a", "&a ", "title: ", "exclude: ", "!", "1"]


@given(
    st.dictionaries(
        st.builds(
            str.__add__, st.sampled_from(["", "a/", "docs/", "a/b/"]), st.sampled_from(NAMES)
        ),
        st.lists(st.sampled_from(PIECES), max_size=8).map("".join),
    ),
    st.none() | st.integers(0, 2000),
)
def test_any_files_give_findings_and_never_a_traceback(files, damage):
    data = bytearray(zipped(as_bytes(files)))
    if damage is not None:
        data[damage % len(data)] ^= 0xFF
    try:
        findings = lint_tree(read_upload("a.zip", bytes(data)))
    except FileError as error:
        findings = [error.finding]
    assert all(finding.path and finding.message for finding in findings)
