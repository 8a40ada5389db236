"""Small changes to a lesson's Markdown that leave the rest of it as its author wrote it."""

import json
import re
from collections.abc import Iterator

from formats.to_markdown import escape_text
from markup.front import read_front_matter, split_front_matter
from markup.lessons import parse_lesson
from markup.source import normalise

HEADING = re.compile(r"^( {0,3}#{1,6})[ \t]+.*$|^\S.*\n {0,3}(=+|-+)[ \t]*$", re.M)


def _with_key(source: str, key: str, value: str) -> Iterator[str]:
    """Yield ways to set a key of the front matter, for the caller to check."""
    head = split_front_matter(source)
    if head.body_line == 1:
        yield f"---\n{key}: {value}\n---\n{source}"
        return
    front = source[: len(source) - len(head.body)]
    if key not in head.lines:
        yield (
            re.sub("---.*\n", lambda rule: f"{rule[0]}{key}: {value}\n", front, count=1) + head.body
        )
        yield front.replace("{", f"{{{key}: {value}, ", 1) + head.body
        return
    name = rf"[\"']?\b{key}[\"']?[ \t]*:"
    block = rf"^([ \t]*){name}.*(?:\n\1[ \t]+.*)*"
    flow = rf"{name}\s*(?:\"(?:\\.|[^\"\\])*\"|'(?:''|[^'])*'|[^,}}\n]*)"
    for pattern in block, flow:
        for match in re.finditer(pattern, front, re.I | re.M):
            indent = match[1] if pattern is block else ""
            yield f"{front[: match.start()]}{indent}{key}: {value}{source[match.end() :]}"


def _setting(source: str, key: str, value: str | bool) -> str:
    """Set one key, in the first way that changes nothing else that Parley reads."""
    head = split_front_matter(source)
    for text in _with_key(source, key, json.dumps(value, ensure_ascii=False)):
        after = split_front_matter(text)
        as_meant = vars(after.front) == vars(head.front) | {key: value}
        if as_meant and len(after.problems) <= len(head.problems):
            return text
    raise ValueError(f"The front matter could not be changed. Set “{key}” in the editor.")


def without_draft(source: str) -> str:
    return _setting(source, "draft", False)


def retitled(source: str, title: str) -> str:
    """Change the title where the source states it: front matter, opening heading, or both."""
    source = normalise(source)
    old = parse_lesson(source).title
    body = split_front_matter(source).body
    front = source[: len(source) - len(body)]
    stated = bool(read_front_matter(source).title)
    if not old:
        return f"{front}# {escape_text(title)}\n\n{body}"
    heading = HEADING.search(body)
    if heading and parse_lesson(heading[0]).title.casefold() == old.casefold():
        marks = heading[1] or ("#" if "=" in heading[2] else "##")
        renamed = (
            f"{front}{body[: heading.start()]}{marks} {escape_text(title)}{body[heading.end() :]}"
        )
        if stated:
            source = renamed
        elif parse_lesson(renamed).title == title:
            return renamed
    return _setting(source, "title", title)
