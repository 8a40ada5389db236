"""Setting one key of a lesson's front matter, and leaving the rest as its author wrote it."""

import json
import re
from collections.abc import Iterator

from markup.front import split_front_matter


def _with_key(source: str, key: str, value: str) -> Iterator[str]:
    """Yield ways to set a key of the front matter, for the caller to check."""
    head = split_front_matter(source)
    if head.body_line == 1:
        yield f"---\n{key}: {value}\n---\n{source}"
        return
    front = source[: len(source) - len(head.body)]
    if key not in head.lines:
        yield re.sub("---.*\n", lambda rule: f"{rule[0]}{key}: {value}\n", source, count=1)
        yield front.replace("{", f"{{{key}: {value}, ", 1) + head.body
        return
    name = rf"[\"']?\b{key}[\"']?[ \t]*:"
    block = rf"^([ \t]*){name}.*(?:\n\1[ \t]+.*)*"
    flow = rf"{name}\s*(?:\"(?:\\.|[^\"\\])*\"|'(?:''|[^'])*'|[^,}}\n]*)"
    for pattern in block, flow:
        for match in re.finditer(pattern, front, re.I | re.M):
            indent = match[1] if pattern is block else ""
            yield f"{front[: match.start()]}{indent}{key}: {value}{source[match.end() :]}"


def with_setting(source: str, key: str, value: str | bool) -> str:
    """Set one key, in the first way that changes nothing else that Parley reads."""
    head = split_front_matter(source)
    for text in _with_key(source, key, json.dumps(value, ensure_ascii=False)):
        after = split_front_matter(text)
        as_meant = vars(after.front) == vars(head.front) | {key: value}
        if as_meant and len(after.problems) <= len(head.problems):
            return text
    raise ValueError(f"The front matter could not be changed. Set “{key}” in the editor.")
