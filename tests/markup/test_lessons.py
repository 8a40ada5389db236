import pytest

from markup.document import Heading, Link, Playground, Section, Target
from markup.lessons import parse_lesson
from tests.markup.reading import only_problem, page, quiz


def test_the_title_heading_is_left_out_but_its_anchor_works():
    source = "# Why *MCP*?\n\nText."

    assert parse_lesson(source).title == "Why MCP?"
    assert page(source).h1 is None
    assert page(source).find(id="why-mcp")


def test_a_heading_that_is_not_the_title_stays():
    assert page("---\ntitle: Other\n---\n# First").h1.text == "First"
    assert page("Words first.\n\n# Later").h1.text == "Later"


@pytest.mark.parametrize(
    ("heading", "anchor"),
    [
        ("`tools/call` & errors", "toolscall--errors"),
        ("1. Größe_2", "1-größe_2"),
        ("子群的定义", "子群的定义"),
        ("हिन्दी पाठ", "हिन्दी-पाठ"),
        ("🚀 Go", "-go"),
    ],
)
def test_anchors_are_githubs(heading, anchor):
    shown = page(f"## {heading}").h2

    assert (shown["id"], shown.a["href"]) == (anchor, f"#{anchor}")


def test_repeated_headings_get_their_own_anchors():
    headings = parse_lesson("## A\n## A\n## A-1\n<h2>A</h2>").headings

    assert [heading.anchor for heading in headings] == ["a", "a-1", "a-1-1", "a-2"]


def test_anchors_stay_clear_of_the_pages_ids_and_links_follow():
    source = '## Main\n## p-value\n<a name="p-x"></a>\n\n[a](#main) [b](other.md#p-value)'
    html = page(source, lambda target: Target("/other/#p-value"))

    assert [tag["id"] for tag in html.select("[id]")] == [
        "user-content-main",
        "user-content-p-value",
        "user-content-p-x",
    ]
    assert [a["href"] for a in html.select("p [href]")] == [
        "#user-content-main",
        "/other/#user-content-p-value",
    ]
    assert "main" in parse_lesson(source).anchors


def test_sections_hold_prose_and_code():
    document = parse_lesson("# T\nIntro\n## Use\n- one\n- two\n\n```py\nx = 1\n```")

    assert document.headings == [Heading(2, "use", "Use")]
    assert document.sections == [Section("t", "T", "Intro"), Section("use", "Use", "one two x = 1")]


@pytest.mark.parametrize("text", ["word " * 1000, "汉字" * 1000])
def test_reading_time_counts_any_script(text):
    assert parse_lesson(text).reading_minutes == 5


def test_reading_time_allows_for_the_questions_asked_and_the_playgrounds():
    source = "---\nquiz: {draw: 5}\n---\n" + quiz("[[x]]?") * 20 + "```playground\n```"

    assert parse_lesson(source).reading_minutes == 4


def test_relative_targets_are_resolved_as_written_wherever_they_are():
    asked = []
    source = (
        "[a](../ü%20b.md#x) [b](https://example.com) [c](#here)\n"
        '<img src="raw.png?a=1&amp;b=2" width="50">\n\n' + quiz("![Flow](<in quiz.png>) [[x]]")
    )

    html = page(source, lambda target: asked.append(target) or Target("/found", 200, 100))

    assert asked == ["../ü%20b.md#x", "raw.png?a=1&b=2", "in quiz.png"]
    assert [(img["src"], img["width"], img["height"]) for img in html("img")] == [
        ("/found", "50", "25"),
        ("/found", "200", "100"),
    ]
    assert parse_lesson(source).links[-2:] == [
        Link("raw.png?a=1&b=2", 2, image=True),
        Link("in quiz.png", 5, image=True, alt="Flow"),
    ]


def test_a_playground_keeps_its_place_inside_a_list():
    parts = parse_lesson("---\nid: x\n---\n- Try:\n  ```playground\n  call: add\n  ```").parts

    assert parts[1] == Playground("call: add\n", 5)
    assert "</ul>" in parts[2]


@pytest.mark.parametrize(
    ("source", "look", "title"),
    [
        ("> [!warning]\n> Body", "callout-caution", "Warning"),
        ("!!! tip\n    Body", "callout-tip", "Tip"),
        ('!!! danger "Mind *this*"\n\n\n    Body', "callout-danger", "Mind this"),
        ('???+ example "Open"\n    Body', "callout-note", "Open"),
    ],
)
def test_callouts_have_a_look_and_a_title_in_words(source, look, title):
    callout = page(f"{source}\n\nAfter").select_one(f".callout.{look}")

    assert callout.select_one(".callout-title").text == title
    assert callout.text.split()[-1] == "Body"


def test_tabs_open_one_at_a_time():
    tabs = page('=== "A"\n    a\n\n=== "B"\n    b\n\nText\n\n=== "C"\n    c').select("details")

    assert [tab.has_attr("open") for tab in tabs] == [True, False, True]
    assert tabs[0]["name"] == tabs[1]["name"] != tabs[2]["name"]


def test_a_question_is_never_hidden_in_a_closed_tab():
    tabs = page('=== "A"\n    a\n=== "B"\n    <quiz>\n    [[x]]?\n    </quiz>').select("details")

    assert [tab.attrs for tab in tabs] == [{"open": ""}, {"open": ""}]


def test_tables_and_code_scroll_in_boxes_that_take_focus():
    html = page("a|b\n-|-:\n1|2\n\n    indented\n\n<table><tr><td>x</table>\n\n<pre>raw</pre>")

    assert len(html.select('.table-box[tabindex="0"] > table')) == 2
    assert [pre.text for pre in html.select('.code > pre[tabindex="0"]')] == ["indented", "raw"]
    assert html("td")[1].attrs == {"align": "right"}


def test_task_boxes_are_labelled_and_cannot_be_changed():
    boxes = page("- [x] one\n- [ ] two").select("input[disabled]")

    assert [(box.has_attr("checked"), box["aria-label"]) for box in boxes] == [
        (True, "Done"),
        (False, "Not done"),
    ]


def test_footnotes_link_there_and_back():
    html = page("Text[^a] again[^a]\n\n[^a]: Note")

    assert len(html("a")) == 4
    assert all(html.find(id=link["href"][1:]) for link in html("a"))


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("Run git clone <repo> now.", "<repo>"),
        ("<iframe srcdoc='Hi'></iframe>", "<iframe>"),
        ("[^unused]: Note", "[^unused]"),
        ("[open](vscode://file)", "address"),
        ("![x](http://example.com/x.png)", "https:"),
        ("a|b\n-|-\n`x|y`|z", "more cells"),
    ],
)
def test_the_author_hears_of_whatever_is_not_shown(source, words):
    problem = only_problem(f"Intro\n\n{source}")

    assert (problem.line, problem.error) == (3 + source.count("\n"), False)
    assert words in problem.message


def test_short_codes_become_emoji_under_githubs_anchors():
    document = parse_lesson("## :tada: Done\n\n:+1::rocket: `:tada:` :nothing: 1:100:2 \\:tada:")

    assert (document.headings[0].anchor, document.headings[0].text) == ("tada-done", "🎉 Done")
    assert document.sections[0].text == "👍🚀 :tada: :nothing: 1:100:2 :tada:"
