"""What a tool keeps from its readers, Parley keeps from learners."""

import json

import pytest

from markup.lessons import parse_lesson
from tests.formats.sources import Course, page


def published(course):
    return [path for path, lesson in course.lessons.items() if not lesson.unpublished]


@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        ('project: {render: ["*.qmd", "!keys/"]}', ["a.md", "b.md"]),
        ('project: {render: ["!keys/*.qmd"]}', ["a.md", "b.md", "c.md"]),
        ("project: {render: [a.qmd]}", ["a.md"]),
        ("website: {drafts: [b.qmd, keys/a.qmd]}", ["a.md", "c.md"]),
    ],
)
def test_a_page_that_quarto_does_not_build_is_unpublished(settings, shown):
    pages = {name: f"# {name}\n\nText" for name in ("a.qmd", "b.qmd", "c.md", "keys/a.qmd")}
    assert sorted(published(Course(pages | {"_quarto.yml": settings}))) == shown


@pytest.mark.parametrize(
    ("tool", "text"),
    [
        ("quarto", "It is [SECRET]{.content-hidden}."),
        ("quarto", 'It is [SECRET]{.content-visible when-profile="staff"}.'),
        ("quarto", "```{r}\n#| echo: !expr params$keys\nSECRET\n```"),
        ("carpentries", "```{r, include=show_keys}\nSECRET\n```"),
        ("carpentries", "::: Instructor\nSECRET\n:::"),
        ("carpentries", "::: {.callout .instructor}\nSECRET\n:::"),
        ("myst", '+++ {"tags": ["remove-cell"]}\n\nSECRET\n\n+++'),
        ("mkdocs", '<div style="display:none" markdown>\nSECRET\n</div>'),
        ("mdbook", "<div>One <span hidden>SECRET</span></div>"),
        ("quarto", "<div hidden>\n\nSECRET\n\n</div>"),
        ("docusaurus", "<div style={{display: 'none'}}>\nSECRET\n</div>"),
        ("mdx", "<InstructorNote>\nSECRET\n</InstructorNote>"),
        ("quarto", "::: {.instructor-notes}\nSECRET\n:::"),
        ("quarto", "::: speaker-notes\nSECRET\n:::"),
        ("quarto", "::: callout {.instructor}\nSECRET\n:::"),
        ("myst", ":::{instructor-note}\nSECRET\n:::"),
        ("myst", "::: teacher\nSECRET\n:::"),
        ("myst", "```{note}\n:class: dropdown instructor\nSECRET\n```"),
        ("quarto", "::: {.callout-note .instructor}\nSECRET\n:::"),
        ("docusaurus", ":::instructor-notes\nSECRET\n:::"),
        ("docusaurus", ":::note[Aside]{.teacher}\nSECRET\n:::"),
        ("docusaurus", '<Admonition type="instructor">\nSECRET\n</Admonition>'),
        ("docusaurus", "<details hidden>\n\nSECRET\n\n</details>"),
        ("mdx", "<figure hidden>\nSECRET\n</figure>"),
        ("mkdocs", "/// instructor-notes\nSECRET\n///"),
        ("mkdocs", '<p style="display:none" markdown>SECRET</p>'),
        ("mdbook", "```admonish teacher\nSECRET\n```"),
    ],
)
def test_what_is_for_staff_is_left_out_and_listed(tool, text):
    course = page(tool, f"# A\n\n{text}\n\nAfter")

    assert "SECRET" not in course.source
    assert "After" in course.text
    assert any(":3: " in warning for warning in course.warnings)


@pytest.mark.parametrize(
    ("tool", "text"),
    [
        ("quarto", "::: {.speakers}\nShown\n:::"),
        ("mkdocs", "::: speaker Ada\nShown\n:::"),
        ("mdx", '<Speaker name="Ada">Shown</Speaker>'),
        ("quarto", "::: tip Ask your teacher\nShown\n:::"),
        ("carpentries", "::: challenge Tell the instructor\nShown\n:::"),
        ("docusaurus", "<Tip hidden={false}>\nShown\n</Tip>"),
        ("docusaurus", "<div hidden={false}>\nShown\n</div>"),
    ],
)
def test_what_only_looks_kept_back_is_shown(tool, text):
    assert "Shown" in page(tool, f"# A\n\n{text}").text


def test_hidden_html_in_an_included_file_is_left_out():
    part = {"part.txt": "<div hidden markdown>\nSECRET\n</div>\n\nShown"}

    assert page("mkdocs", '# A\n\n--8<-- "part.txt"', part).text == "Shown"


@pytest.mark.parametrize("tool", ["mkdocs", "mdx", "quarto"])
def test_hidden_html_that_is_never_closed_is_an_error(tool):
    course = page(tool, "# A\n\n<div hidden markdown>\n\nSECRET")

    assert "hidden <div>" in parse_lesson(course.source).errors[0].message


@pytest.mark.parametrize("opening", ["instructor-notes", "Teacher", "{.note .instructor}"])
def test_a_lesson_leaves_out_the_same_blocks(opening):
    document = parse_lesson(f"::: {opening}\nSECRET\n:::\n\nAfter")

    assert document.parts == ["<p>After</p>\n"]
    assert "for instructors" in document.problems[0].message


@pytest.mark.parametrize(
    ("tool", "text"),
    [
        ("quarto", "```{webr}\n#| exercise: one\n#| solution: true\nFour\n```"),
        ("myst", '+++ {"tags": ["hide-cell"]}\n\nFour\n\n+++'),
        ("mdx", "<Solution>\nFour\n</Solution>"),
        ("mkdocs", "!!! solution\n\n    Four"),
    ],
)
def test_a_solution_starts_folded(tool, text):
    (fold,) = page(tool, f"# A\n\n{text}\n\nAfter").folded
    assert fold.endswith("Four")


def test_a_page_that_myst_hides_is_unpublished():
    contents = "project: {toc: [{file: a.md}, {file: b.md, hidden: true}]}"
    course = Course({"myst.yml": contents, "a.md": "# A\n\nOne", "b.md": "# B\n\nTwo"})
    assert published(course) == ["a.md"]


def test_a_notebooks_hidden_text_starts_folded():
    cell = {"cell_type": "markdown", "source": "Four", "metadata": {"tags": ["hide-cell"]}}
    course = Course({"_toc.yml": "root: a", "a.ipynb": json.dumps({"cells": [cell]})})
    assert course.folded == ["Details Four"]


@pytest.mark.parametrize(
    "text",
    [
        "::: instructor\n## SECRET\n\n[a](SECRET.pdf)\n:::",
        ":::: {.instructor}\n::: note\nSECRET\n:::\nSECRET\n::::",
        "::: instructor\n<quiz>\nSECRET [[SECRET]]\n</quiz>\n:::",
        "<div hidden>SECRET</div>",
        '<input hidden value="SECRET">',
        '<div style="color: red; display: none">\n<div>SECRET</div>\nSECRET</div>',
    ],
)
def test_a_lesson_of_no_tool_keeps_it_back_too(text):
    document = Course({"a.md": f"# A\n\n{text}\n\nAfter"}).document

    assert "SECRET" not in repr(document)
    assert "After" in repr(document)
    assert [(each.line, "left out" in each.message) for each in document.problems] == [(3, True)]


@pytest.mark.parametrize(
    "text", ["<div hidden>\n\nSECRET\n\n</div>", 'It is <span style="display:none">SECRET</span>.']
)
def test_hidden_html_that_cannot_be_left_out_is_an_error(text):
    document = parse_lesson(f"# A\n\n{text}")

    assert "SECRET" not in repr(document)
    (error,) = document.errors
    assert (error.line, "Make it a <!-- comment -->" in error.message) == (3, True)


SOLVED = "def f():\n    ### BEGIN SOLUTION\n    return 'SECRET'\n    ### END SOLUTION\nshown()"
CHECKED = "shown()\n# BEGIN HIDDEN TESTS\nassert f() == 'SECRET'\n# END HIDDEN TESTS"
AS_SOLUTION = {"nbgrader": {"solution": True}}


def notebook(*cells):
    return Course({"_toc.yml": "root: a", "a.ipynb": json.dumps({"cells": cells})})


def cell(source, kind="code", output="", **metadata):
    outputs = [{"text": output}] if output else []
    return {"cell_type": kind, "source": source, "metadata": metadata, "outputs": outputs}


@pytest.mark.parametrize(
    "cells",
    [
        [cell(SOLVED, **AS_SOLUTION)],
        [cell(SOLVED), cell("f()", output="SECRET")],
        [cell(CHECKED)],
        [cell("shown()\n### BEGIN SOLUTION\nSECRET")],
        [cell("shown()"), cell("x = 'SECRET'", output="SECRET", **AS_SOLUTION)],
        [cell("shown()"), cell("It is SECRET.", "markdown", **AS_SOLUTION)],
        [cell("shown()\n\n=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ===", "markdown")],
    ],
)
def test_nbgrader_solutions_are_left_out_of_a_notebook(cells):
    course = notebook(cell("# Tea", "markdown"), *cells, cell("Later", "markdown"))

    assert "SECRET" not in course.source
    assert "shown()" in course.text
    assert "Later" in course.text
    assert any("solution" in warning for warning in course.warnings)


def test_the_release_of_an_assignment_keeps_what_learners_start_from():
    released = cell("def f():\n    # YOUR CODE HERE", nbgrader={"solution": True, "checksum": "1a"})
    course = notebook(released, cell("2 + 2", output="Four"))

    assert "def f(): # YOUR CODE HERE" in course.text
    assert "Four" in course.text


@pytest.mark.parametrize(
    ("tool", "text"),
    [
        ("myst", f"```{{code-cell}}\n{SOLVED}\n```"),
        ("myst", "shown()\n```{code-cell}\n---\nnbgrader:\n  solution: true\n---\nSECRET\n```"),
        ("myst", 'shown()\n\n+++ {"nbgrader": {"solution": true}}\n\nSECRET\n\n+++'),
        ("myst", "```{literalinclude} f.py\n```"),
        ("quarto", f"```{{python}}\n{CHECKED}\n```"),
        ("mkdocs", '```python\n--8<-- "docs/f.py"\n```'),
    ],
)
def test_nbgrader_solutions_are_left_out_of_a_page(tool, text):
    course = page(tool, f"# Tea\n\n{text}\n\nLater", {"f.py": SOLVED, "docs/f.py": SOLVED})

    assert "SECRET" not in course.source
    assert "shown()" in course.text
    assert "Later" in course.text
    assert any("solution" in warning for warning in course.warnings)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("% SECRET\n% SECRET too", 3),
        ("- An item\n  % SECRET", 4),
        ("```{note}\n% SECRET\nText\n```", 4),
        (":::{tab-item} A\n% SECRET\nText\n:::", 4),
    ],
)
def test_a_myst_comment_is_left_out_and_listed(text, line):
    course = page("myst", f"# Tea\n\n{text}\n\n:::{{code-block}}\n%timeit f()\n:::")

    assert "SECRET" not in course.source
    assert "%timeit f()" in course.text
    assert course.warnings == [f"a.md:{line}: warning: This % comment is left out."]
