"""What Parley's Markdown shares with documentation tools."""

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from authoring.standalone import body_html
from markup.document import Target
from markup.lessons import parse_lesson
from tests.markup.reading import only_problem, page, quiz

CODE = '```python title="<b>.py" linenums="7" hl_lines="2-3"\na = 1\nb = {}\n\nd = 4\n```'


@pytest.mark.parametrize(
    ("opening", "tag", "look", "title"),
    [
        (":::tip", "div", "tip", "Tip"),
        (":::tip[A *title*]", "div", "tip", "A title"),
        (":::{warning} Mind [this]", "div", "caution", "Mind [this]"),
        ("::: {.callout-note}", "div", "note", "Note"),
        ("::: {#a .callout-tip collapse=true title='So'}", "details", "tip", "So"),
        ("::: key-points ::::::", "div", "note", "Key points"),
        ("::: solution", "details", "note", "Solution"),
    ],
)
def test_colon_fences(opening, tag, look, title):
    box = page(f"Text\n{opening}\nInside\n:::\nAfter").select_one(f"{tag}.callout-{look}")

    assert [child.text for child in box.find_all(recursive=False)] == [title, "Inside"]
    assert not box.has_attr("open")


def test_fences_nest_and_hold_questions_in_lists():
    source = f":::: challenge\n::: solution\nFour\n:::\n{quiz('[[ZEBRA]]')}::::"
    soup = page("- Item\n\n  " + source.replace("\n", "\n  "))

    assert soup.select_one("li > .callout > details").p.text == "Four"
    assert soup.select_one("li > .callout > fieldset")
    assert "ZEBRA" not in str(soup)


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        ("Text\n\n::: note\nOpen", 3, "never closed"),
        ("Text\n:::\nMore", 2, "closes nothing"),
        ('```py hl_lines="two"\na\n```', 1, "hl_lines"),
        ("![A](a.mp4){captions=https://example.com/a.vtt}", 1, "within the course"),
        ("![A](http://example.com/a.mp4)", 1, "https:"),
    ],
)
def test_what_is_not_understood_gets_a_warning(source, line, words):
    problem = only_problem(source)

    assert (problem.line, problem.error) == (line, False)
    assert words in problem.message


@pytest.mark.parametrize("source", [CODE.format(2), quiz(f"Fill in.\n\n{CODE.format('[[2]]')}")])
def test_code_has_its_title_numbers_and_marked_lines(source):
    code = page(source).select_one(".code")

    assert code.select_one(".code-title").text == "<b>.py"
    assert [line["data-number"] for line in code.select("mark")] == ["8", "9"]
    assert code.pre.text.replace("2", "") == "a = 1\nb = \n\nd = 4\n"


@pytest.mark.parametrize(
    "attributes",
    ['{#pot width=80% alt="A pot"}', "{: #pot .big width='80%'\nalt='A pot' onload=x src=y }"],
)
def test_an_image_takes_the_attributes_that_it_may(attributes):
    soup = page(f"![](pot.svg){attributes} After")

    wanted = {"id": "pot", "width": "80%", "alt": "A pot", "src": "pot.svg", "loading": "lazy"}
    assert soup.img.attrs == wanted
    assert soup.text.strip() == "After"


def test_headings_and_links_take_an_id_but_not_one_of_the_pages():
    source = "# Sums {#sums}\n## Two {: #b .x}\n## Set {a=1}\n[a](b){#p-quiz} [c](d){e} `f`{#g}"

    document = parse_lesson(source)

    assert document.title == "Sums"
    assert [(each.anchor, each.text) for each in document.headings] == [
        ("b", "Two"),
        ("set-a1", "Set {a=1}"),
    ]
    assert page(source).p.text == "a c{e} f{#g}"
    assert not page(source).select("#p-quiz")


def test_figures_and_definitions():
    soup = page("::: figure\n![A](a.png)\n\nThe *pot*\n:::\n\nKettle\n:   Boils\nwater.")

    assert soup.select_one("figure > figcaption").text == "The pot"
    assert (soup.dt.text, soup.dd.text) == ("Kettle", "Boils\nwater.")


@pytest.mark.parametrize(
    "source",
    [
        "![Talk](a.mp4){captions=a.vtt}",
        '<video title="Talk" autoplay onplay=x>\n<source src="a.mp4"><track src=a.vtt>\n</video>',
    ],
)
def test_a_video_plays_with_its_captions(source):
    soup = page(source, lambda target: Target(f"/files/{target}"))

    wanted = {"controls": "", "preload": "metadata", "src": "/files/a.mp4", "aria-label": "Talk"}
    assert soup.video.attrs == wanted
    assert soup.track["src"] == "/files/a.vtt"
    assert [link.target for link in parse_lesson(source).links] == ["a.mp4", "a.vtt"]


@pytest.mark.parametrize(
    ("source", "player"),
    [
        ("![](https://youtu.be/aqz-KE-bpKQ?t=9)", "/embed/aqz-KE-bpKQ?autoplay=1&start=9"),
        ('<iframe src="//www.youtube.com/embed/aqz-KE-bpKQ"></iframe>', "/embed/aqz-KE-bpKQ?"),
        (
            'Text <iframe src="https://vimeo.com/12/abcdef"></iframe>',
            "12?autoplay=1&dnt=1&h=abcdef",
        ),
    ],
)
def test_a_hosted_video_is_a_link_until_it_is_pressed(source, player):
    soup = page(source)

    assert player in soup.select_one("a.embed")["data-player"]
    assert not soup.select("[src]")
    assert "<" not in soup.text


def test_another_frame_becomes_a_link():
    address = "https://www.youtube.com.example.org/embed/aqz-KE-bpKQ"

    assert str(page(f'<iframe title="Map" src="{address}"></iframe>').a) == (
        f'<a href="{address}">Map</a>'
    )


PARTS = [
    *("![a](a.mp4)", "![a](a.png)", "[a](b)", "{", "}", "captions=", "#a ", "alt=", "'", '"', " "),
    *("javascript:x", "data:text/html,x", " onx=y", "<iframe src=", "<video src=", "</video>", ">"),
    *("<img data-player=video data-captions=", " src=", "\n", "\n:::", " figure", " note", "\n: "),
    *("\n```py title=", "\n# ", "\n> ", "\n- ", " data-line=x"),
]


@given(st.lists(st.sampled_from(PARTS), max_size=14))
def test_no_mixture_of_the_new_syntax_scripts_or_frames(parts):
    soup = BeautifulSoup(body_html(parse_lesson("".join(parts))), "html.parser")

    assert not soup.select("iframe, script")
    for element in soup.find_all():
        assert not any(name.startswith("on") for name in element.attrs)
        assert not element.get("href", "").startswith(("javascript:", "data:"))
        assert not element.get("src", "").startswith("javascript:")
