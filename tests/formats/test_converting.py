"""What holds for every tool."""

import random

import pytest

from formats.folders.reading import read_folder
from formats.folders.tree import read_path
from formats.tools.text import Text
from tests.authoring.files.folders import write
from tests.formats import test_tools
from tests.formats.sources import MARKERS, Course, page

INCLUDES = {
    "mkdocs": '--8<-- "{}"',
    "mdbook": "{{{{#include {}}}}}",
    "myst": "```{{include}} {}\n```",
    "quarto": "{{{{< include {} >}}}}",
    "docusaurus": "import P from '{}';\n\n<P />",
}
UNKNOWN = [
    ("mkdocs", "{% for x in y %}"),
    ("mdbook", "{{#template x}}"),
    ("mdbook", "{{%course outline}}"),
    ("carpentries", "::: odd\nText\n:::"),
    ("carpentries", "::: quiz\nSECRET\n:::"),
    ("myst", "```{odd}\nText\n```"),
    ("myst", "```{quizdown}\nSECRET\n```"),
    ("myst", "{odd}`text`"),
    ("quarto", "{{< odd x >}}"),
    ("quarto", "+---+\n| a |\n+---+"),
    ("docusaurus", "<Odd a={{b: '>'}}>Text</Odd>"),
    ("mdx", "<MyQuiz answer='SECRET'>SECRET</MyQuiz>"),
    ("mdx", "<Question choices={[{text: 'SECRET', correct: true}"),
]
PAGES = [
    getattr(test_tools, x) for x in ["EPISODE", "CHAPTER", "LATER", "QUARTO", "DOC", "QUESTIONS"]
]


@pytest.mark.parametrize("tool", INCLUDES)
@pytest.mark.parametrize("name", ["../../key.md", "../key.md", "link.md", ".hidden.md", "/key.md"])
def test_nothing_is_included_from_outside_the_folder(tmp_path, tool, name):
    (tmp_path / "key.md").write_text("SECRET")
    name = str(tmp_path / "key.md") if name == "/key.md" else name
    files, path = MARKERS[tool]
    root = write(tmp_path / "tea", files | {path: INCLUDES[tool].format(name)})
    (root / path).with_name("link.md").symlink_to(tmp_path / "key.md")
    (root / path).with_name(".hidden.md").write_text("SECRET")

    folder = read_folder(read_path(root))

    assert "SECRET" not in folder.state.lessons[-1].source
    assert str(folder.findings[0]).startswith(f"{path}:")
    assert "is not among the course's files" in folder.findings[0].message


@pytest.mark.parametrize("tool", INCLUDES)
def test_a_page_that_includes_itself_is_refused(tool):
    text = INCLUDES[tool].format(MARKERS[tool][1].rpartition("/")[2])
    assert "Does one include itself?" in page(tool, f"{text}\n\n{text}").warnings[0]


def test_includes_that_multiply_are_refused():
    files = {f"src/{n}.txt": f"{{{{#include {n + 1}.txt}}}}\n" * 9 + " " * 10**5 for n in range(9)}
    assert "include over 50 MB" in page("mdbook", "{{#include 0.txt}}", files).warnings[0]


@pytest.mark.parametrize(("tool", "text"), UNKNOWN)
def test_what_is_not_understood_is_listed_with_its_line_and_shows_no_key(tool, text):
    course = page(tool, f"---\ntitle: A\n---\nFirst.\n\n{text}\n")
    assert [line.split(": ")[:2] for line in course.warnings] == [
        [f"{MARKERS[tool][1]}:6", "warning"]
    ]
    assert "SECRET" not in course.source


@pytest.mark.parametrize("tool", MARKERS)
def test_syntax_that_a_lesson_shows_as_code_stays(tool):
    shown = "::: instructor\n{ref}`x` <Question /> :material-tea: [a]{.b} @fig-x\n"
    course = page(tool, f"# A\n\n`<Tabs> {{.x}}`\n\n````text\n{shown}```\n````\n")
    assert (course.document.code[0].text, course.warnings) == (f"{shown}```\n", [])
    assert course.text.startswith("<Tabs> {.x}")


@pytest.mark.parametrize("tool", MARKERS)
def test_a_byte_order_mark_and_crlf_change_nothing(tool):
    for text in PAGES:
        assert page(tool, "\ufeff" + text.replace("\n", "\r\n")).source == page(tool, text).source


@pytest.mark.parametrize("tool", MARKERS)
def test_any_mixture_converts_and_every_line_keeps_its_place(tool):
    chance = random.Random(tool)
    lines = [line for text in PAGES for line in text.split("\n") if not line.startswith("---")]
    needles = []
    for _ in range(60):
        picked = chance.choices(lines, k=25)
        picked = [x[: chance.randrange(len(x) + 1)] if chance.random() < 0.1 else x for x in picked]
        picked[10:10] = ["", "NEEDLE", ""]
        course = page(tool, "\n".join(picked))
        for path, places in course.folder.places.items():
            converted = course.lessons[path].source.split("\n")
            assert len(places) == len(converted)
            if "NEEDLE" in converted and "<quiz>" not in converted:
                needles.append(places[converted.index("NEEDLE")].line)
    assert needles
    assert set(needles) <= set(range(1, 13))


def test_an_edit_moves_no_other_line_from_its_place():
    text = Text.of_file("a", "1\n2\n> 3\n4")
    edited = text.edit([(0, 2, ""), (6, 7, Text.of_file("b", "x\ny"))])
    assert edited.string == "2\n> x\n> y\n4"
    assert edited.places == [("a", 2), ("b", 1), ("b", 2), ("a", 4)]


def test_without_a_marker_only_what_leaves_no_doubt_is_converted():
    files = {
        "a.md": "```{note}\nWarm it.\n```",
        "b.mdx": "<Tip>Hot</Tip>",
        "c.md": "{{#include x}}",
    }
    course = Course(files)
    assert course.text == "Note Warm it."
    assert list(course.folder.places) == ["a.md", "b.mdx"]
    assert course.lessons["c.md"].source == files["c.md"]


@pytest.mark.parametrize("tool", ["myst", "quarto"])
def test_a_formula_may_touch_a_word(tool):
    course = page(tool, "CO$_2$ costs $5 or US$6, the $n$th time.")
    assert (course.html.count("<math"), course.text.count("$")) == (2, 2)


def test_a_fold_inside_a_callout_leaves_it_whole():
    course = page("docusaurus", ":::info\n<details>\n\nIn\n\n</details>\n\nAfter\n:::")
    assert (course.folded, course.document.problems) == (["Details In"], [])


def test_the_descriptions_pictures_come_from_outside_the_tools_folder():
    others = {"README.md": "![Pot](art/p.png) [Key](key.pdf)", "art/p.png": "P", "key.pdf": "K"}
    assert list(page("mkdocs", "# A", others).folder.assets) == ["art/p.png"]


def test_a_substitution_that_is_repeated_without_end_is_refused():
    config = {"_config.yml": f"parse: {{myst_substitutions: {{a: {'x' * 100_000}}}}}"}
    assert "grow too large" in page("myst", "{{a}}" * 50_000, config).warnings[0]
