import pytest

from formats.folders.reading import read_folder
from formats.folders.tree import tree_of
from tests.authoring.files.folders import BANK, as_bytes, png


def read(files):
    files = files if isinstance(files, dict) else dict.fromkeys(files, "# Title\n\nText.\n")
    return read_folder(tree_of("demo", as_bytes(files)))


def shape(files):
    folder = read(files)
    assert not [finding for finding in folder.findings if finding.error]
    state = folder.state
    return [
        (state.modules[key].title, [state.lessons[pk].slug for pk in members])
        for key, members in state.lessons_by_module().items()
    ]


def pages(*paths):
    return dict.fromkeys(paths, "# Title\n\nText.\n")


def test_files_sort_naturally_and_lose_their_numbers():
    files = ["10-last.md", "2-second.MD", "01_First.md", "2.1 Half way.markdown", "11.md"]
    assert shape(files) == [("", ["first", "second", "half-way", "last", "11"])]


@pytest.mark.parametrize(
    ("files", "slugs"),
    [
        (["1-quiz.md", "2-quiz.md", "3-end.md"], ["1-quiz", "2-quiz", "end"]),
        (["1-a/intro.md", "2-b/intro.md"], ["a-intro", "b-intro"]),
        (["a b.md", "a-b.md", "!!!.md"], ["lesson", "a-b", "a-b-2"]),
        (["1-工具.md", "2-Zoe\u0308.md"], ["工具", "zoë"]),
    ],
)
def test_every_lesson_gets_a_slug_of_its_own(files, slugs):
    assert [slug for _, members in shape(files) for slug in members] == slugs


def test_subfolders_are_modules_between_the_lessons_that_stand_alone():
    files = pages(
        "1-hello.md", "2-first_steps/a.md", "2-first_steps/deep/b.md", "3-x/c.md", "4-z.md"
    )
    assert shape(files | {"3-x/README.md": "\ufeff# Going *further*\r\n"}) == [
        ("", ["hello"]),
        ("First steps", ["a"]),
        ("First steps / Deep", ["b"]),
        ("Going further", ["c"]),
        ("", ["z"]),
    ]


def test_a_module_readme_with_text_is_its_first_lesson():
    assert shape(["basics/README.md", "basics/1-a.md"]) == [("Basics", ["basics", "a"])]


@pytest.mark.parametrize("index", ["README.md", "index.md", "docs/en.md", "Readme.md"])
def test_a_folder_per_lesson_brings_its_questions_and_handouts(index):
    files = pages(
        f"01-one/{index}", f"02-two/{index}", "01-one/outputs/sheet.md", "01-one/notes.md"
    )
    files |= {"01-one/quiz.json": BANK, "01-one/assets/a.png": png()}
    folder = read(files)
    one, two = folder.state.lessons.values()

    assert shape(files) == [("", ["one", "two"])]
    assert "- [x] Sky" in one.source
    assert "<quiz>" not in two.source
    assert one.attachments == ["01-one/notes.md", "01-one/outputs/sheet.md"]
    assert set(folder.assets) == {*one.attachments, "01-one/assets/a.png"}


@pytest.mark.parametrize("index", ["README.md", "docs/en.md"])
def test_one_lessons_folder_is_a_course_of_one_lesson(index):
    [lesson] = read(pages(index, "outputs/sheet.md") | {"quiz.json": BANK}).state.lessons.values()
    assert "- [x] Sky" in lesson.source
    assert lesson.attachments == ["outputs/sheet.md"]


def test_summary_gives_the_order_and_the_modules():
    summary = (
        "# Summary\n\n[Preface](preface.md)\n\n- [Start](z.md)\n    - [More](<a b.md>)\n"
        "- [Later]()\n- [Gone](gone.md)\n<!-- - [Old](old.md) -->\n- [End](end.md)\n"
    )
    files = pages(
        *(f"src/{name}.md" for name in ["preface", "z", "a b", "end", "old"]), "notes/x.md"
    )
    files |= {"src/SUMMARY.md": summary, "book.toml": '[book]\ntitle = "The Book"\n'}
    folder = read(files)

    assert shape(files) == [("", ["preface"]), ("Start", ["z", "a-b"]), ("", ["end", "old"])]
    assert folder.state.settings["title"] == "The Book"
    assert folder.skipped == {"notes/": "outside src/"}
    assert [str(finding) for finding in folder.findings] == [
        "src/SUMMARY.md:8: warning: There is no file src/gone.md.",
        "src/old.md: warning: This stays unpublished, since src/SUMMARY.md does not list it.",
    ]


def test_headings_in_a_summary_name_its_modules():
    summary = (
        "# Summary\r\n## One\r\n* [B](b.md)\r\n  * [C](c.md)\r\n## Two\r\n* [A](./a.md#top)\r\n"
    )
    files = pages("a.md", "b.md", "c.md") | {"SUMMARY.md": summary}
    assert shape(files) == [("One", ["b", "c"]), ("Two", ["a"])]


def test_a_lesson_called_summary_is_a_lesson():
    files = pages("a.md") | {"summary.md": "# Summary\n\nWe met these:\n\n- [A](a.md)\n"}
    assert shape(files) == [("", ["a", "summary"])]


def test_mkdocs_nav_gives_the_order_and_the_modules():
    mkdocs = (
        "site_name: Guide\ndocs_dir: pages\nformat: !!python/name:some.module.function\n"
        "nav:\n- Home: z.md\n- Using it:\n  - b.md\n  - Deeper:\n    - A: x/a.md\n"
        "- Away: https://example.org/\n"
    )
    files = pages("pages/z.md", "pages/b.md", "pages/x/a.md") | {"mkdocs.yml": mkdocs}
    assert shape(files) == [("", ["z"]), ("Using it", ["b", "a"])]


def test_what_is_not_course_material_is_skipped_and_listed():
    skipped = [
        ".git/",
        "node_modules/",
        "drafts/",
        "translations/",
        "LICENSE.md",
        "contributing.md",
    ]
    files = pages(*(f"{name}de/x.md" if name.endswith("/") else name for name in skipped))
    files |= pages("git/contributing.md") | {"course.yml": "exclude: [drafts/]"}

    assert shape(files) == [("Git", ["contributing"])]
    assert set(read(files).skipped) == set(skipped)


@pytest.mark.parametrize(
    "text",
    [
        "title: 2027\naccess: signed-in\npass_mark: 80\nsequential: true\ntopics: {A: 16}\nx: 1",
        "\ufeffTitle: 2027\r\nAccess: Signed in\r\npass-mark: 80%\r\nsequential: Yes\r\n"
        "topics:\r\n  A: 16%\r\n",
    ],
)
def test_settings_read_alike_however_they_are_typed(text):
    assert read(pages("a.md") | {"course.yml": text}).state.settings == {
        "title": "2027",
        "access": "signed-in",
        "pass_mark": 80,
        "sequential": True,
        "topics": {"A": 16},
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "title: A\naccess: everyone",
            "course.yml:2: `access` must be public, signed-in or invited",
        ),
        ("pass_mark: 0.8", "course.yml:1: `pass_mark` must be a percentage"),
        ("topics: [A, B]", "course.yml:1: `topics` must be each topic with a weight"),
        ("topics: {A: .nan}", "course.yml:1: `topics` must be"),
        ('\n"title: A', "course.yml:2: This is not valid YAML"),
        ("exclude: [*.psd]", "course.yml:1: This is not valid YAML"),
        ("- a", "course.yml:1: Write each setting"),
        (
            "acess: public",
            "course.yml:1: warning: There is no setting `acess`. Did you mean `access`?",
        ),
        ("outline:\n- lessons: [../a.md]", "course.yml:2: `lessons` must be a path within"),
        ("outline: &a [{lessons: *a}]", "course.yml:1: `lessons` must be"),
        ("a: " + "[" * 5000, "course.yml:1: These settings are nested"),
        ("title: é".encode("latin-1"), "course.yml:1: This file is not UTF-8 text"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_faulty_setting_is_named_with_its_line(text, expected):
    assert str(read(pages("a.md") | {"course.yml": text}).findings[0]).startswith(expected)


def test_settings_are_read_as_people_type_them():
    text = "Title: MCP: a tour\naccess:public\nPass mark:\t80%\nexclude: *.psd\n"
    config = read(pages("a.md") | {"course.yml": text}).config

    assert config.settings == {"title": "MCP: a tour", "access": "public", "pass_mark": 80}
    assert (config.exclude, config.findings) == (["*.psd"], [])


def test_a_page_that_the_summary_leaves_out_joins_its_folders_module():
    files = pages("two/a.md", "two/key.md", "z.md") | {"SUMMARY.md": "- [A](two/a.md)\n- [Z](z.md)"}
    assert shape(files) == [("Two", ["a", "key"]), ("", ["z"])]
