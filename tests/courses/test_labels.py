"""The words that Parley adds to a lesson are stored by name, and read in the reader's language."""

import re

import pytest
from bs4 import BeautifulSoup

from courses import labels
from markup.lessons import parse_lesson

SOURCE = """\
> [!NOTE]
> 一[^1]

!!! tip
    二

::: keypoints
- [x] 三
- [ ] 四
:::

```mermaid
flowchart LR
  五 --> 六
```

[^1]: 七
"""


@pytest.fixture
def stored():
    return "".join(parse_lesson(SOURCE).parts)


def words_in(html):
    page = BeautifulSoup(html, "html.parser")
    for listing in page("pre"):
        listing.decompose()
    spoken = [tag.get(name, "") for tag in page() for name in ("alt", "aria-label", "title")]
    return re.findall("[A-Za-z][A-Za-z ]*[A-Za-z]", "|".join([*page.strings, *spoken]))


def test_stored_html_and_the_text_for_search_have_no_english(stored):
    assert words_in(stored) == []
    assert words_in(parse_lesson(SOURCE).sections[0].text) == []


def test_each_label_is_translated_and_stays_text(stored, monkeypatch):
    monkeypatch.setattr(labels, "gettext", lambda words: f'<"{words.upper()}">')

    assert words_in(labels.fill_labels(stored)) == [
        *("NOTE", "TIP", "KEY POINTS", "DIAGRAM AS TEXT"),
        *("DONE", "NOT DONE", "BACK TO THE TEXT"),
    ]


@pytest.mark.parametrize("mark", ['<span data-label="x"></span>', '<a data-label="x" id="a">a</a>'])
@pytest.mark.parametrize("form", ["{}", "`{}`", "```\n{}\n```"])
def test_an_author_cannot_write_a_mark(form, mark):
    html = "".join(parse_lesson(form.format(mark)).parts)

    assert labels.fill_labels(html) == html
