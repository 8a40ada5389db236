"""Lessons put together at random must come out as GitHub's own parser reads them."""

import random

import cmarkgfm
import pytest
from bs4 import BeautifulSoup, NavigableString

from tests.markup.reading import page

WORDS = [
    *("plain", "two words", "*em*", "**strong**", "~~gone~~", "`a*b`", "snake_case_name", "中文"),
    *(
        "[link](https://example.com/a_b)",
        "www.example.com",
        "https://example.com/x",
        "\\*",
        "&amp;",
    ),
    *("<kbd>K</kbd>", "![alt](https://example.com/i.png)", "a < b", "[brackets]", "e-mail"),
]
LEAVES = [
    "{}",
    "{}\n{}",
    "{}  \n{}",
    "## {}",
    "{}\n---",
    "***\n{}",  # GitHub, unlike CommonMark, overlooks a blank line after a rule in a list
    "```python\nx = 1\n\n  y\n```",
    "~~~\n- not a list\n~~~",
    "\n    indented\n",
    "\n| a | b |\n|:--|--:|\n| {} | {} |\n",
    "\n<details>\n<summary>More</summary>\n\n{}\n\n</details>\n",
]
MARKERS = ["- ", "* ", "1. ", "7) ", "-   "]


def line(dice):
    return " ".join(dice.choices(WORDS, k=dice.randint(1, 3)))


def blocks(dice, depth):
    written = (block(dice, depth) + dice.choice(["\n", "\n\n"]) for _ in range(dice.randint(1, 3)))
    return "".join(written).rstrip()


def block(dice, depth):
    roll = dice.random() if depth < 3 else 1
    if roll < 0.1:
        return "> " + blocks(dice, depth + 1).replace("\n", "\n> ")
    if roll < 0.4:
        marker = dice.choice(MARKERS)
        items = (f"{line(dice)}\n{blocks(dice, depth + 1)}" for _ in range(dice.randint(1, 2)))
        return "\n".join(marker + item.replace("\n", "\n" + " " * len(marker)) for item in items)
    return dice.choice(LEAVES).format(line(dice), line(dice))


def outline(parent):
    """Tags, addresses and text in order, without the wrappers and colours that Parley adds."""
    for node in parent.children:
        if isinstance(node, NavigableString):
            yield from node.split()
        elif node.name == "pre":
            yield node.text.rstrip("\n")
        elif node.name == "div" or node.get("class") == ["permalink"]:
            yield from outline(node)
        else:
            name = "del" if node.name == "s" else node.name
            yield (name, *map(node.get, ["href", "src", "alt", "start", "align"]))
            yield from outline(node)
            yield f"/{name}"


@pytest.mark.parametrize("seed", range(150))
def test_a_random_lesson_matches_github(seed):
    source = f"Start\n\n{blocks(random.Random(seed), 0)}\n"
    github = cmarkgfm.markdown_to_html_with_extensions(
        source, cmarkgfm.Options.CMARK_OPT_UNSAFE, ["table", "autolink", "strikethrough"]
    )

    assert list(outline(page(source))) == list(outline(BeautifulSoup(github, "html.parser")))
