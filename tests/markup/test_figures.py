import time
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from markup import diagrams
from markup.code import highlight
from tests.markup.reading import only_problem, page


def mermaid(source):
    return f"```mermaid\n{source}\n```"


@pytest.mark.parametrize(
    "source",
    [
        'flowchart LR\nClient -->|"100% & more"| Server',
        "sequenceDiagram\nClient->>Server: hello",
        "stateDiagram-v2\nClient --> Server",
    ],
)
def test_a_diagram_is_an_image_with_its_labels_and_source_as_text(source):
    figure = page(mermaid(source)).figure
    svg = ElementTree.fromstring(unquote(figure.img["src"].removeprefix("data:image/svg+xml,")))

    assert "Server" in "".join(svg.itertext())
    assert "Client" in figure.img["alt"]
    assert int(figure.img["height"]) > 20
    assert figure.pre.text == source


def test_the_author_can_describe_a_diagram():
    assert page(mermaid('graph TD\naccDescr: A "calls" B\nA --> B')).img["alt"] == 'A "calls" B'


@pytest.mark.parametrize("source", ["flowchart LR\nA -->", "nonsense", "graph TD\n" + "a\n" * 6000])
def test_a_broken_diagram_shows_its_source_and_warns(source):
    assert page(mermaid(source)).pre.text.strip() == source.strip()
    assert "cannot be drawn" in only_problem(mermaid(source)).message


def test_an_endless_diagram_is_stopped(monkeypatch):
    monkeypatch.setattr(diagrams, "PATIENCE", 0.3)
    source = "gantt\ndateFormat YYYY-MM-DD\nexcludes weekends\ntickInterval 1second\n"

    assert "too long" in only_problem(mermaid(f"{source}t :2000-01-01, 9999999d")).message


@pytest.mark.parametrize(
    "source",
    ["$a_1 * b_2 * c$", "($x$)", "当$x$时", "$`a^2`$", "$$\na\n+ b\n$$", "```math\nx\n```"],
)
def test_formulas_are_typeset(source):
    assert len(page(source)("math")) == 1


@pytest.mark.parametrize("text", ["$5 and $10", "$5-$10", "5$ or 6$", "$HOME/$USER", "$ x $"])
def test_dollar_signs_stay_text(text):
    assert page(text).text.strip() == text


def test_formulas_need_no_inline_style():
    html = page(r"$$\begin{align} a &= \color{red}{b} \label{main} \end{align}$$")

    assert html.select(".m-right")
    assert html.select("[mathcolor]")
    assert not html.select("[style], [id]")


def test_text_in_a_formula_stays_text():
    assert page(r"$\text{<img src=x onerror=y>}$").img is None


@pytest.mark.parametrize("latex", [r"\frac{1", r"\nonsense", "{" * 1400 + "}" * 1400, r"\def\a{b}"])
def test_a_broken_formula_shows_its_source_and_warns(latex):
    source = f"Line one\nand ${latex}$"

    assert f"${latex}$" in page(source).text
    assert only_problem(source).line == 2


def test_code_is_highlighted_whatever_follows_its_language():
    assert page('```Python title="x"\nimport os\n```').select_one(".code .k").text == "import"


@pytest.mark.parametrize("language", ["json", "python", "console", "http", "html", "unknown", ""])
def test_highlighting_keeps_every_character_and_each_line_whole(language):
    text = '\n{"a": "<b>&amp;"}\n\t"""two\nlines"""\n$ ls\n'
    lines = highlight(text, language).split("\n")

    assert all(line.count("<span") == line.count("</span>") for line in lines)
    assert BeautifulSoup("<pre>.{}</pre>".format("\n".join(lines)), "html.parser").text[1:] == text


def test_a_busy_machine_does_not_cost_a_lesson_its_diagrams(monkeypatch):
    def slow_draw(source):
        time.sleep(0.06)
        return "<figure></figure>"

    monkeypatch.setattr("markup.render.draw", slow_draw)
    monkeypatch.setattr("markup.render.MAX_DRAWING_SECONDS", 0.05)

    assert len(page(mermaid("pie") + "\n" + mermaid("pie"))("figure")) == 2
