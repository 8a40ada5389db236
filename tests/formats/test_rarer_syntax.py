"""What the tools' manuals offer and few courses use."""

import pytest

from tests.formats.sources import page

SCRIPT = "import tea\n\ndef boil(a):\n    return a\n\n# cut\ndef pour():\n    pass\n# end\nlast\n"
FILES = {
    "boil.py": SCRIPT,
    "docs/boil.py": "x = 1",
    "docs/pots.pdf": "%PDF",
    "pot.svg": "<svg/>",
    "_variables.yml": "drink: {hot: tea}",
    "works.bib": "@book{fix,\n author={Fix, E.}, year=1951, title={Tea}}",
}


@pytest.mark.parametrize(
    ("options", "code"),
    [
        (":pyobject: boil", "def boil(a):\n    return a\n"),
        (":start-after: '# cut'\n:end-before: '# end'", "def pour():\n    pass\n"),
        (":start-at: '# end'", "# end\nlast\n"),
        (":lines: 1,3-4", "import tea\ndef boil(a):\n    return a\n"),
        (":start-at: nothing", "(boil.py is missing)\n"),
    ],
)
def test_myst_includes_the_part_that_is_named(options, code):
    course = page("myst", f"# A\n\n```{{literalinclude}} boil.py\n{options}\n```", FILES)

    assert [block.text for block in course.document.code] == [code]


@pytest.mark.parametrize(
    ("tool", "text", "shown"),
    [
        (
            "myst",
            '```{csv-table}\n:header: a, b\n\n1, "x, y"\n```',
            "a b 1 x, y",
        ),
        ("myst", "```{only} latex\nPrint\n```\n\n```{rubric} Pots\n```", "Pots"),
        ("quarto", "{{< kbd Ctrl-C >}} for {{< var drink.hot >}}", "Ctrl-C for tea"),
        ("quarto", "::: {#fig-p}\n![](pot.svg)\n\nPot\n:::\n\n@fig-p", "Figure 1. Pot Figure 1"),
        ("quarto", "::: {#exr-a}\n## Boil\nDo\n:::\n\n@exr-a", "Exercise 1: Boil Do Exercise 1"),
        ("quarto", "Hot [see @fix].", "Hot (see Fix 1951). References Fix, E. 1951. Tea"),
        ("quarto", "```{r}\n#| echo: false\n#| broken: [\nSECRET\n```\n\nAfter", "After"),
        ("docusaurus", "import S from '!!raw!./boil.py';\n\n<CodeBlock>{S}</CodeBlock>", "x = 1"),
        ("mdx", "{#if fw === 'pt'}\nA\n{:else}\nB\n{/if}", "With pt: A Otherwise: B"),
        ("mdbook", '{{#tabs}}\n{{#tab name="One"}}\nx\n{{#endtab}}\n{{#endtabs}}', "One x"),
        ("mkdocs", "/// tab | One\nx\n///", "One x"),
    ],
)
def test_it_reads_as_on_the_tools_own_site(tool, text, shown):
    assert page(tool, f"# A\n\n{text}\n", FILES).text == shown


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("<a href={require('./pots.pdf').default}>Pots</a>", '<a href="./pots.pdf">Pots</a>'),
        ('<Link to="https://a.example">Pots</Link>', '<a href="https://a.example">Pots</a>'),
    ],
)
def test_a_link_that_is_a_component_keeps_its_words(text, link):
    assert link in page("docusaurus", f"# A\n\nSee {text}.\n", FILES).html
