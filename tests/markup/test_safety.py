import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from authoring.standalone import body_html
from markup import limits
from markup.allowed import TAGS
from markup.document import BLANK
from markup.lessons import parse_lesson
from markup.limits import MAX_LESSON_BYTES
from tests.markup.reading import only_problem, page, question, quiz

HOSTILE = [
    "<script>alert(1)</script>",
    "a <script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    '<a href=" javascript:alert(1)">x</a>',
    "[x](javascript:alert(1))",
    '<a href="data:text/html,x">x</a>',
    "<svg onload=alert(1)><circle/></svg>",
    "<math><mtext><table><mglyph><style><img src=x onerror=alert(1)>",
    '<form action="/"><button>Mark as complete</button><input name=x></form>',
    '<div hx-post="/" data-hx-get="/" data-copy="x" style="top:0" class="button" role="status">',
    '<span id="p-quiz" data-slot="0"></span><b id="main">',
    '<div title="\n\n```\n" onclick="alert(1)\n```\n\n">',
    '<base href="//example.com"><meta http-equiv=refresh content=0><link rel=stylesheet href=x>',
    '![a" onerror="alert(1)](x)',
    '```mermaid\ngraph TD\nA["#quot; onerror=#quot;alert(1)"]\n```',
]
ATTRIBUTES = {"href", "src", "alt", "id", "title", "class", "tabindex", "loading", "open", "name"}
ATTRIBUTES |= {"width", "height", "align", "start", "aria-label", "type", "checked", "disabled"}
ATTRIBUTES |= {"aria-hidden", "data-label", "lang"}


def assert_harmless(html):
    for tag in BeautifulSoup(html, "html.parser")(True):
        if tag.name == "math" or tag.find_parent("math"):
            continue
        assert tag.name in TAGS or (tag.name == "input" and tag.has_attr("disabled"))
        assert tag.attrs.keys() <= ATTRIBUTES
        assert not tag.get("href", "").strip().startswith(("javascript:", "data:"))
        assert tag.get("id") != "main"
        assert not tag.get("id", "").startswith("p-")
        assert "button" not in tag.get("class", [])


@pytest.mark.parametrize("source", HOSTILE)
def test_authors_cannot_script_or_pose_as_the_page(source):
    assert_harmless(str(page(source)))
    (asked,) = parse_lesson(quiz(f"Q\n\n{source}\n- [x] a\n- [ ] b")).questions
    assert_harmless(asked.prompt_html)


def test_authors_cannot_forge_a_blank():
    assert question(f"{BLANK} \ufdd0 [[x]]").prompt_html.count(BLANK) == 1
    assert parse_lesson(quiz("<p>&#xFDD0;</p>\n\n[[x]]")).errors


@pytest.mark.parametrize(
    "opening", ["<textarea>", "a <script>", '<div title="', "<svg>", "<table>"]
)
def test_unclosed_html_swallows_nothing(opening):
    html = page(f"{opening}\n\nStill here\n\n{quiz('[[x]]?')}")

    assert "Still here" in html.text
    assert html.fieldset


def test_closing_tags_cannot_leave_the_lesson():
    assert str(page("</div></main></section>\n\nText")).strip() == "<p>Text</p>"


def test_the_size_limit_counts_bytes():
    assert not parse_lesson("é" * (MAX_LESSON_BYTES // 2)).problems
    assert "at most 500 KB" in only_problem("é" * (MAX_LESSON_BYTES // 2 + 1)).message


def nested_list(depth):
    return "".join(f"{'  ' * level}- level{level}\n" for level in range(depth))


def test_nesting_is_kept_whole_or_refused():
    assert "level29" in page(nested_list(30)).text
    assert only_problem(nested_list(31)).line == 31


@pytest.mark.parametrize("unit", ["> ", "[", "![", "<div>", "- "])
def test_endless_nesting_is_refused(unit):
    document = parse_lesson(unit * 5000 + "x")

    assert document.errors
    assert document.parts == []


@pytest.mark.parametrize(
    "source",
    [
        "[a]: " + "b" * 100_000 + "\n\n" + "[a] " * 100,
        '<p><a href="' + "b" * 3000 + '">\n\n' + "a\n\n" * 1000,
        "<dd><li>" * 20_000,
    ],
    ids=["references", "unclosed link", "tags"],
)
def test_small_text_cannot_become_a_huge_page(source):
    assert "too much markup" in only_problem(source).message


def test_padded_table_cells_count_as_markup(monkeypatch):
    monkeypatch.setattr(limits, "MAX_STEPS", 1000)

    assert "too much markup" in only_problem("|a" * 50 + "\n" + "|-" * 50 + "\nb" * 50).message


PIECES = [*HOSTILE[:-1], "<quiz>", "</quiz>", "- [x] a", "- [ ] b", "[[k]]", "---", "title:", "```"]
PIECES += [
    "\n",
    "\n",
    "\n\n",
    "    ",
    "\t",
    "> ",
    "- ",
    "# ",
    "!!! note",
    '=== "T"',
    "$",
    "$$",
    "|",
]
PIECES += ["[^1]", "[^1]: ", "> [!TIP]", "<h2>", "</h1>", "<pre>", "<a ", ">", "<!--", "-->", "\0"]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join))
def test_any_text_gives_a_harmless_storable_document(source):
    document = parse_lesson(source)

    assert_harmless("".join(part for part in document.parts if isinstance(part, str)))
    assert b"\0" not in body_html(document).encode()
    assert all(1 <= problem.line <= len(source) + 1 for problem in document.problems)
