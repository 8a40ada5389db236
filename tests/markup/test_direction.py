import pytest

from markup.direction import direction_of
from markup.lessons import parse_lesson
from tests.markup.reading import only_problem, page, question

TEA = "الشاي مشروب ساخن"
ENGLISH = "Tea is a hot drink that is made from leaves, and people drink it all over the world."


def runs(element):
    """As a browser finds it, in a box that runs left to right."""
    marked = (each["dir"] for each in [element, *element.parents] if each.has_attr("dir"))
    return next(marked, "ltr")


def text_runs(html, words):
    return runs(html.find(string=lambda text: words in text).parent)


@pytest.mark.parametrize(
    "source",
    [
        TEA,
        f"MCP {TEA}",
        f"`client.call_tool(a, b, c, d, e, f, g, h, i, j, k, l, m)` {TEA}",
        f"$a + b + c + d + e + f + g + h + i + j + k + l$ {TEA}",
        f"## Python {TEA}",
        f"- stdio {TEA}\n- {TEA}",
        f"| MCP | b |\n|-|-|\n| {TEA} | {TEA} |",
        f"> [!NOTE]\n> MCP {TEA}",
        f"::: solution\nMCP {TEA}\n:::",
        f"Here[^1]\n\n[^1]: MCP {TEA}",
    ],
)
@pytest.mark.parametrize("before", [TEA, ENGLISH])
def test_arabic_runs_right_to_left_whatever_it_starts_with(before, source):
    html = page(f"{before.replace(TEA, 'الماء سائل')}\n\n{source}")

    assert text_runs(html, TEA) == "rtl"
    assert all(runs(box) == "rtl" for box in html.select("ul, .table-box, .callout"))


def test_a_lesson_in_one_left_to_right_script_has_no_marks():
    assert not page(f"{ENGLISH} `code`\n\n- 茶").select("[dir]")


def test_english_that_quotes_arabic_runs_left_to_right():
    html = page(f"{TEA} {TEA} {TEA} {TEA} {TEA}\n\nشاي is the word for tea there.")

    assert text_runs(html, "the word") == "ltr"


def test_code_runs_left_to_right_inside_arabic():
    html = page(f"- {TEA} `f(x)` <kbd>C++</kbd> $\\nosuch$\n  ```python\n  a = '{TEA}'\n  ```")

    assert [runs(each) for each in html.select("code, kbd, .maths-source")] == ["ltr"] * 4


def test_an_english_item_keeps_its_place_in_an_arabic_list():
    html = page(f"- {TEA}\n- C++")

    assert [runs(item) for item in html("li")] == ["rtl", "rtl"]
    assert text_runs(html, "C++") == "ltr"


def test_an_author_can_set_the_direction():
    assert text_runs(page(f'<div dir="ltr">\n\n{TEA}\n\n</div>'), TEA) == "ltr"


def test_a_question_runs_as_its_prompt_and_each_choice_as_itself():
    asked = question(f"MCP {TEA}؟\n- [x] stdio ماء\n- [ ] C++\n\nBecause.")

    assert asked.direction == "rtl"
    assert asked.prompt_html.startswith('<p dir="rtl">')
    assert [choice.html for choice in asked.choices] == [
        '<span dir="rtl">stdio ماء</span>',
        '<span dir="ltr">C++</span>',
    ]
    assert asked.explanation_html == '<p dir="ltr">Because.</p>'


def test_a_prompt_without_words_runs_as_the_lesson():
    document = parse_lesson(f"{TEA}\n\n<quiz>\n2 + 2 = [[4]]\n</quiz>")

    assert document.questions[0].direction == "rtl"


def test_a_title_has_a_direction_too():
    assert [direction_of(title) for title in ("MCP למתחילים", "Tea", "42")] == ["rtl", "ltr", "ltr"]


@pytest.mark.parametrize(("written", "tag"), [("ar", "ar"), ("pt_BR", "pt-BR"), ("no", "no")])
def test_a_lesson_names_its_language(written, tag):
    document = parse_lesson(f"---\nlang: {written}\n---\nText")

    assert (document.front.lang, document.problems) == (tag, [])


def test_a_language_that_is_no_tag_is_left_out_with_a_warning():
    source = "---\ntitle: Tea\nlang: Arabic\n---\nText"
    problem = only_problem(source)

    assert (problem.line, problem.error) == (3, False)
    assert parse_lesson(source).front.lang == ""
