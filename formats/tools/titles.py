"""The top of a converted page: its title, and front matter that says where it came from."""

import re

import yaml

from formats.folders.layout import plain_title
from formats.tools.detection import CONVERTED
from formats.tools.navigation import read_front_keys
from formats.tools.page import Page
from formats.tools.scanning import find_in_prose
from formats.tools.text import Text
from markup.front import read_front_matter, split_front_matter

HEADING = r"^(#{1,6})[ \t]++(.+)|^(.+)\n=++ *$|<h1[^<>]*+>(.+)"


def own_title(source: Text, body: Text) -> str:
    """The title that a page gives itself: in its front matter, or with a first-level heading."""
    found = next(find_in_prose(body, HEADING), None)
    heading = (found[3] or found[4] or (found[2] if found[1] == "#" else "")) if found else ""
    return read_front_matter(source.string).title or plain_title(heading)


def add_head(page: Page, source: Text, body: Text, listed_as: str) -> Text:
    """`listed_as` is the page's title in the tool's navigation, for one that has none itself."""
    head = split_front_matter(source.string)
    if head.body_line > 1 and any(problem.error for problem in head.problems):
        return page.join(source.part(0, len(source.string) - len(head.body) - 1), body)
    keys = {key: x for key, x in read_front_keys(source.string).items() if key not in page.own_keys}
    if not own_title(source, body):
        if level := _level_of_title(body, plain_title(listed_as)):
            body = page.sub(body, rf"^#{{{level - 1}}}(?=#+ )", "")
        elif listed_as:
            keys["title"] = _scalar(plain_title(listed_as))
    keys[CONVERTED] = _scalar(page.tool)
    pairs = [(_scalar(key), value) for key, value in keys.items()]
    node = yaml.MappingNode(yaml.SafeLoader.DEFAULT_MAPPING_TAG, pairs, flow_style=False)
    return page.join(f"---\n{yaml.serialize(node, allow_unicode=True, width=1000)}---", body, "")


def _level_of_title(body: Text, listed_as: str) -> int:
    """A page may open with its title at a lower level. Then all its headings move up."""
    first = next(find_in_prose(body, HEADING), None)
    if not first or not first[1] or listed_as not in ("", plain_title(first[2])):
        return 0
    before = re.sub(r"(?s)<!--.*?(?:-->|\Z)|<[^<>]*>", "", body.string[: first.start()])
    return 0 if before.strip() else len(first[1])


def _scalar(value: str) -> yaml.Node:
    return yaml.ScalarNode(yaml.SafeLoader.DEFAULT_SCALAR_TAG, value)
