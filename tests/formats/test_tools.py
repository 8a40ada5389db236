"""What each tool's own syntax becomes."""

import json
from base64 import b64encode

import pytest

from tests.authoring.files.folders import png
from tests.formats.sources import Course, page

CODE = "one\n# --8<-- [start:x]\ntwo\n# --8<-- [end:x]\nthree\n"


@pytest.mark.parametrize(
    ("part", "lines"),
    [("", "one\ntwo\nthree\n"), (":x", "two\n"), (":5", "three\n"), (":1:1,5:5", "one\nthree\n")],
)
def test_mkdocs_includes_a_snippet_where_it_stands(part, lines):
    text = f'1. Step\n\n    ??? tip\n\n        ```py\n        --8<-- "b.py{part}"\n        ```\n'
    course = page("mkdocs", text, {"b.py": CODE})
    assert [code.text for code in course.document.code] == [lines]
    assert course.folded == [f"Tip {' '.join(lines.split())}"]


def test_mkdocs_looks_are_dropped_and_its_meaning_is_kept():
    course = page(
        "mkdocs",
        '<figure markdown>\n![Pot](p.png){ width="20" loading=lazy }\n</figure>\n\n'
        "[:material-tea: Go](https://x.example){ .md-button } ++ctrl+c++ `:material-tea:`\n"
        "{ .annotate }\n\n/// details | More\n    type: tip\n\nHidden\n///\n",
    )
    assert course.text == "Go Ctrl+C :material-tea: More Hidden"
    assert 'width="20"' in course.html
    assert course.folded == ["More Hidden"]
    assert course.warnings == ["docs/a.md:5: warning: This icon is left out."]


def test_mkdocs_gives_titles_and_keeps_excluded_pages_out():
    config = "nav: [{First: b.md}, a.md]\nplugins: [{exclude: {glob: [key*]}}]"
    course = Course({"mkdocs.yml": config, "docs/a.md": "# A", "docs/b.md": "B", "docs/key.md": ""})
    assert (course.outline, course.document.title) == ([("", ["b", "a"])], "First")


RUST = (
    "use a;\n// ANCHOR: all\n// ANCHOR: x\nlet x;\n// ANCHOR_END: x\nlet y;\n// ANCHOR_END: all\n"
)


@pytest.mark.parametrize(
    ("part", "lines"),
    [(":x", "let x;\n"), (":all", "let x;\nlet y;\n"), (":1", "use a;\n"), (":6:6", "let y;\n")],
)
def test_mdbook_includes_part_of_a_listing(part, lines):
    text = f"```rust,ignore\n# hidden\n{{{{#rustdoc_include ../l/m.rs{part}}}}}\n```"
    text = (
        f'## A\n<Listing number="1" file-name="m.rs" caption="A `Box<T>`">\n\n{text}\n\n</Listing>'
    )
    course = page("mdbook", text, {"l/m.rs": RUST})
    assert [(x.info, x.text) for x in course.document.code] == [('rust title="m.rs"', lines)]
    assert course.text.endswith("Listing 1: A Box<T>")
    assert (course.document.title, course.document.headings) == ("A", [])


QUIZ = """
[multipart]
p = "About tea."
[[questions]]
type = "MultipleChoice"
multipart = "p"
prompt = {prompt = "What boils?", distractors = ["Sand"]}
answer.answer = ["Water", "Milk"]
context = "Because."
[[questions]]
type = "ShortAnswer"
prompt.prompt = "Which keyword?"
answer = {answer = "mut", alternatives = ["mutable"]}
[[questions]]
type = "Tracing"
prompt.program = "fn main() {}"
answer = {doesCompile = true, stdout = "1\\n2"}
[[questions]]
type = "Tracing"
prompt.program = "fn main() {"
answer = {doesCompile = false, lineNumber = 1}
[[questions]]
type = "Essay"
prompt.prompt = "Discuss."
answer.answer = "SECRET"
[[questions]]
type = "ShortAnswer"
prompt.prompt = "Which attribute?"
answer.answer = "#[test]"
"""


def test_mdbook_quiz_brings_its_keys_and_names_what_it_leaves_out():
    course = page("mdbook", "# A\n\n{{#quiz q.toml}}", {"src/q.toml": QUIZ})
    choice, *typed = course.document.questions

    assert (choice.prompt, choice.explanation) == ("About tea.\n\nWhat boils?", "Because.")
    assert {x.text for x in choice.choices if x.right} == {"Water", "Milk"}
    keys = [[each.text for each in question.blanks[0]] for question in typed]
    assert keys == [["mut", "mutable"], ["1 2"], ["does not compile"], ["test"]]
    assert course.warnings[0].startswith("src/q.toml:22: warning: This question is left out")
    assert "SECRET" not in course.source
    assert course.folder.assets == {}


EPISODE = """---
title: Sums
---
:::::::: challenge
## Add
What is 2 + 2? See [setup](setup.html) and [the site][home].
::: solution
## Solution
Four
::::::::::::
:::
::: instructor
SECRET ![](fig/p.png)
:::

![](fig/p.png){alt='A [tea] pot'}
"""


def test_carpentries_folds_solutions_and_keeps_notes_for_instructors():
    others = {"episodes/fig/p.png": png(), "links.md": "[home]: https://x.example"}
    others |= {"learners/setup.md": "Set up", "instructors/guide.md": "Guide"}
    course = page("carpentries", EPISODE, others)
    del course.lessons["learners/setup.md"]

    assert course.outline == [
        ("Before you start", ["setup"]),
        ("Episodes", ["a"]),
        ("For instructors", ["guide", "notes-from-the-episodes"]),
    ]
    assert course.text == "Challenge: Add What is 2 + 2? See setup and the site. Solution Four"
    assert course.folded == ["Solution Four"]
    assert course.targets == ["../learners/setup.md", "https://x.example", "fig/p.png"]
    assert course.document.links[-1].alt == "A [tea] pot"
    _, guide, notes = course.lessons.values()
    assert (guide.unpublished, notes.unpublished) == (True, True)
    assert "SECRET ![](../episodes/fig/p.png)" in notes.source


def test_a_config_file_of_some_other_program_marks_no_tool():
    course = Course({"config.yaml": "- 1", "episodes/a.md": "::: instructor\nA\n:::"})
    assert course.source == "::: instructor\nA\n:::"


CHAPTER = """# A
See {numref}`pot`, {ref}`later`, {doc}`b` and {cite:p}`tea`.
% SECRET
```{index} pot
```
```{code-cell} ipython3
:tags: [remove-cell]
SECRET
```
```{code-cell} ipython3
shown = 1
```
```{solution-start} ex
:class: dropdown
```
Four
```{solution-end}
```
```{list-table}
:header-rows: 1
* - Leaf
  - Heat
* - Green
  - 80
```
"""
LATER = """# Second
(later)=
## Brewing
```{figure} /p.png
---
name: pot
---
A pot
```
```{exercise}
:label: ex
Add.
```
"""
BIB = '@book{tea, author={M{\\"u}ller, A. and B. Lu}, year=1999, title={On {T}ea}}'


def test_myst_refers_across_pages_and_hides_what_the_book_hides():
    contents = "root: a\nparts:\n- caption: More\n  chapters: [{file: b}]"
    files = {"_toc.yml": contents, "a.md": CHAPTER, "b.md": LATER, "p.png": png(), "r.bib": BIB}
    course = Course({f"book/{path}": data for path, data in files.items()})

    assert course.outline == [("", ["a"]), ("More", ["b"])]
    assert course.text == (
        "See Figure 1, Brewing, Second and (Müller and Lu 1999). shown = 1 Solution to Exercise 1 "
        "Four Leaf Heat Green 80 References Müller, A.; B. Lu. 1999. On Tea"
    )
    assert course.targets == ["b.md#pot", "b.md#later", "b.md"]
    assert course.folded == ["Solution to Exercise 1 Four"]
    assert [line.split(": ")[0] for line in course.warnings] == [
        "book/a.md:3",
        "book/a.md:6",
        "book/a.md:10",
        "tea",
    ]
    del course.lessons["book/a.md"]
    assert course.targets == ["p.png"]
    assert {"pot", "later"} <= course.document.anchors


def test_a_listed_notebook_comes_with_its_saved_results():
    outputs = [{"text": ["4\n"]}, {"data": {"image/png": b64encode(png()).decode()}}]
    cells = [
        {"cell_type": "markdown", "source": ["# Sums\n", "Add."]},
        {"cell_type": "code", "source": "2 + 2", "outputs": outputs},
        {"cell_type": "code", "source": "SECRET", "metadata": {"tags": ["remove-cell"]}},
    ]
    course = Course({"_toc.yml": "root: n", "n.ipynb": json.dumps({"cells": cells})})
    assert list(course.lessons) == ["n.md"]
    assert [code.text for code in course.document.code] == ["2 + 2\n", "4\n"]
    assert course.folder.assets == dict.fromkeys(course.targets, png())


QUARTO = """# A {#sec-a .unnumbered}
{{< include _part.qmd >}}

See @fig-pot and [more](b.qmd), or write to tea@example.org.^[Soon.]

```{r}
#| label: fig-pot
#| echo: false
#| fig-cap: A pot
knitr::include_graphics("p.png")
```

::: {.callout-tip collapse="true"}
## Answer
Four
:::

::: {.content-visible when-profile="teacher"}
SECRET
:::

::: panel-tabset
## R
One
## Python
Two
:::
"""


def test_quarto_pages_become_markdown_files():
    config = "book:\n  chapters:\n  - a.qmd\n  - part: b.qmd\n    chapters: [c.qmd]"
    others = {"_part.qmd": "Shared.", "b.qmd": "# Part", "c.qmd": "# C", "p.png": png()}
    course = page("quarto", QUARTO, others | {"_quarto.yml": config})

    assert course.outline == [("", ["a"]), ("Part", ["b", "c"])]
    assert course.text.startswith("Shared. See Figure 1 and more, or write to tea@example.org.")
    assert {"#fig-pot", "b.md", "p.png"} <= set(course.targets)
    assert course.folded == ["Answer Four", "Python Two"]
    assert not {"SECRET", "knitr"} & set(course.source.replace(":", " ").split())
    assert list(course.folder.assets) == ["p.png"]


DOC = """---
id: intro
---
import Tabs from '@theme/Tabs';
import Part from './_part.mdx';

{/* SECRET */}
<Part />

<Tabs>
  <TabItem value="py" label="Python">
    ```py {1} showLineNumbers
    a = 1
    # highlight-next-line
    b = <Tabs>
    ```
  </TabItem>
  <TabItem value="js">
    <details><summary>Why?</summary>
      Because.
    </details>
  </TabItem>
</Tabs>

:::tip[Warm it]
![Pot](/img/p.png) <img src={require('@site/static/img/p.png').default} style={{a: 1}} />
[Next](/docs/more/b)
:::
"""


def test_docusaurus_components_become_tabs_folds_and_callouts():
    others = {"docs/_part.mdx": "Shared.", "static/img/p.png": png(), "docs/2-more/1-b.md": "# B"}
    course = page("docusaurus", "---\nsidebar_position: 1\n" + DOC[4:], others)

    assert course.text == "Shared. Python a = 1 b = <Tabs> js Why? Because. Warm it Next"
    assert course.document.code[0].info == 'py linenums="1" hl_lines="1 2"'
    assert course.targets == ["../static/img/p.png"] * 2 + ["2-more/1-b.md"]
    assert (list(course.folder.assets), course.warnings) == (["static/img/p.png"], [])


@pytest.mark.parametrize(
    ("sidebar", "outline"),
    [
        ("[{type: 'autogenerated', dirName: '.'}]", [("Z", ["c", "b"]), ("", ["a"])]),
        (
            "['a', /* x */ {type: 'category', label: 'Y', items: ['x/bee', 'x/c'],},]",
            [("", ["a"]), ("Y", ["b", "c"])],
        ),
    ],
)
def test_docusaurus_order_follows_the_sidebar(sidebar, outline):
    others = {
        "sidebars.js": f"/** @type {{X}} */\nconst sidebars = {{ main: {sidebar} }};",
        "docs/x/_category_.json": '{\n\t"label": "Z", "position": 1\n}',
        "docs/x/b.md": "---\nid: bee\nsidebar_position: 2\n---\nB",
        "docs/x/c.md": "---\nsidebar_position: 1\n---\nC",
    }
    assert page("docusaurus", "A", others).outline == outline


QUESTIONS = """# Quiz[[quiz]]

### Which is `hot`?
Pick one.

<Question choices={[
  {text: "Tea > ice", explain: 'It\\'s ' + `boiled`, correct: true},
  {text: "Ice }", correct: false},  // cold
]} />

### Which is computed?

<Question choices={shuffle([{text: "SECRET", correct: true}])} />
"""


def test_a_question_takes_the_text_above_it_and_one_that_needs_code_is_left_out():
    course = page("mdx", QUESTIONS)
    [question] = course.document.questions

    assert question.prompt == "Which is `hot`?\n\nPick one."
    assert [(x.text, x.right, x.feedback) for x in question.choices] == [
        ("Tea > ice", True, "It's boiled"),
        ("Ice }", False, ""),
    ]
    assert (course.document.title, course.text) == ("Quiz", "Which is computed?")
    assert course.warnings[0].startswith("a.mdx:13: warning: This question is left out")


def test_of_several_languages_english_is_the_course():
    contents = "- title: Unit\n  sections: [{local: b}, {local: a}]"
    files = {"_toctree.yml": contents, "a.mdx": "# A", "b.mdx": "# B"}
    course = Course({f"units/{x}/{path}": files[path] for path in files for x in ("de", "en")})
    assert list(course.lessons) == ["units/en/b.mdx", "units/en/a.mdx"]
    assert course.outline == [("Unit", ["b", "a"])]


def test_an_example_project_within_a_course_is_not_its_tool():
    files = {"a.md": "# A", "b.md": "# B", "demo/_toc.yml": "root: c", "demo/c.md": "# C"}
    assert len(Course(files).lessons) == 3


def test_a_lettered_list_keeps_its_letters_and_its_code():
    course = page("quarto", "1.  Try.\n\n    a.  This:\n\n        ```{r}\n        x\n        ```\n")
    assert (course.text, course.document.code[0].info) == ("Try. (a) This: x", "r")


def test_quarto_hides_the_code_that_the_whole_book_hides():
    config = {"_quarto.yml": "book: {chapters: [a.qmd]}\nexecute: {echo: false}"}
    course = page("quarto", "```{r}\nSECRET\n```\n```{r}\n#| echo: true\nx\n```", config)
    assert course.text == "x"


def test_mkdocs_without_macros_keeps_braces_and_needs_no_conversion():
    course = page("mkdocs", "# A\n\nWrite {{ name }}.", {"mkdocs.yml": "site_name: Tea"})
    assert (course.source, course.warnings) == ("# A\n\nWrite {{ name }}.", [])


def test_a_quiz_file_without_questions_is_named():
    course = page("mdbook", "{{#quiz q.toml}}", {"src/q.toml": ""})
    assert course.warnings == ["src/a.md:1: warning: q.toml has no [[questions]]."]
