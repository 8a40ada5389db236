"""Markdown that the editor writes for its author: starting blocks, images and question banks."""

import posixpath
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from django.utils.text import slugify

from courses.assets import AssetError, image_size, store_asset
from courses.models import Lesson
from formats.banks.text import escape_text
from formats.folders.state import digest_of
from markup.media import PLAYERS

IMAGE_TYPES = {".avif", ".bmp", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp"}


@dataclass(frozen=True)
class Snippet:
    """`select` is the part of `text` that the author will want to type over first."""

    label: str
    select: str
    text: str


SNIPPETS = [
    Snippet(
        "Question",
        "What do you want to ask?",
        """\
<quiz>
What do you want to ask?
- [x] The right choice
- [ ] A wrong choice
> Why this choice is wrong.
- [ ] Another wrong choice

The explanation, shown after answering.
</quiz>""",
    ),
    Snippet(
        "Playground",
        "build_report",
        """\
```playground
call: build_report
client: [io.modelcontextprotocol/tasks]
server: [io.modelcontextprotocol/tasks]
```""",
    ),
    Snippet(
        "Exercise",
        "Double a number",
        """\
```exercise
id: double
title: Double a number
starter: |
  def double(n):
      ...
tests: |
  def test_two():
      assert double(2) == 4
solution: |
  def double(n):
      return 2 * n
```""",
    ),
    Snippet(
        "Lab",
        "Get a call rejected",
        """\
```playground
title: Get a call rejected
call: add
client: []
goal:
  - say: Make the server answer with error -32021.
    when: {response.error.code: -32021}
    hint: One tool cannot run without Tasks.
    solution: {call: run_import}
```""",
    ),
    Snippet("Callout", "What should stand out.", "> [!NOTE]\n> What should stand out."),
    Snippet("Table", "Term", "| Term | Meaning |\n| --- | --- |\n| Client | Sends requests |"),
    Snippet(
        "Diagram",
        "A request and its response",
        """\
```mermaid
sequenceDiagram
  accTitle: A request and its response
  Client->>Server: Request
  Server-->>Client: Response
```""",
    ),
]


class LessonLink(NamedTuple):
    title: str
    markdown: str


def lesson_links(lesson: Lesson) -> list[LessonLink]:
    """A link from this lesson to each other one of its course."""
    others = lesson.course.lessons.filter(archived=False).exclude(pk=lesson.pk).in_order()
    return [
        LessonLink(title, f"[{escape_text(title)}]({_address(lesson, path)})")
        for title, path in others.values_list("title", "path")
    ]


def _address(lesson: Lesson, path: str) -> str:
    return quote(posixpath.relpath(f"/{path}", posixpath.dirname(f"/{lesson.path}")))


def add_media(lesson: Lesson, name: str, data: bytes) -> str:
    """Store an image, a recording or its captions, and return the Markdown for it.

    It never replaces another file of the same name.
    """
    stem, suffix = posixpath.splitext(name)
    suffix = suffix.lower()
    readable = b"<svg" in data if suffix == ".svg" else image_size(data)[0]
    folder = "images" if suffix in IMAGE_TYPES and readable else "media"
    if folder == "media" and suffix not in (*PLAYERS, ".vtt"):
        images = "a PNG, JPEG, GIF, WebP, AVIF, BMP or SVG image"
        raise AssetError(f"{name} is not {images}, a video, a sound or WebVTT captions.")
    slug = slugify(stem, allow_unicode=True)[:40] or "image"
    path = f"{folder}/{slug}-{digest_of(data)[:8]}{suffix}"
    store_asset(lesson.course, path, data)
    if suffix == ".vtt":
        return f'{{captions="{_address(lesson, path)}"}}'
    # A pasted image is always called "image", which describes nothing.
    alternative = "" if slug == "image" else escape_text(stem.replace("_", " ").replace("-", " "))
    return f"![{alternative}]({_address(lesson, path)})"
