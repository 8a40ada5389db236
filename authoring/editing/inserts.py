"""Markdown that the editor writes for its author: starting blocks, images and question banks."""

import posixpath
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from django.utils.text import slugify

from courses.assets import AssetError, image_size, store_asset
from courses.models import Lesson
from formats.banks import read_bank
from formats.banks.bank import TOO_LONG, Bank
from formats.folders.course import digest_of
from formats.paths import PICTURE
from formats.to_markdown import escape_text
from markup.limits import MAX_LESSON_BYTES
from markup.media import PLAYERS
from markup.source import Unreadable

PICTURES = "a PNG, JPEG, GIF, WebP, AVIF, BMP or SVG image"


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


def is_picture(name: str, data: bytes) -> bool:
    if name.lower().endswith(".svg"):
        return b"<svg" in data
    return bool(PICTURE.search(name)) and image_size(data) != (None, None)


def upload_path(folder: str, name: str, data: bytes) -> str:
    """With a digest in it, so that an upload never replaces another file of the same name."""
    stem, suffix = posixpath.splitext(name)
    slug = slugify(stem, allow_unicode=True)[:40] or "image"
    return f"{folder}/{slug}-{digest_of(data)[:8]}{suffix.lower()}"


def add_media(lesson: Lesson, name: str, data: bytes) -> str:
    """Store an image, a recording or its captions, and return the Markdown for it."""
    stem, suffix = posixpath.splitext(name)
    if is_picture(name, data):
        path = upload_path("images", name, data)
    elif suffix.lower() in (*PLAYERS, ".vtt"):
        path = upload_path("media", name, data)
    else:
        raise AssetError(f"{name} is not {PICTURES}, a video, a sound or WebVTT captions.")
    store_asset(lesson.course, path, data)
    if path.endswith(".vtt"):
        return f'{{captions="{_address(lesson, path)}"}}'
    # A pasted image is always called "image", which describes nothing.
    words = "" if stem.lower() == "image" else stem.replace("_", " ").replace("-", " ")
    return f"![{escape_text(words)}]({_address(lesson, path)})"


def read_questions(name: str, data: bytes) -> tuple[Bank, str]:
    """A question bank, and its Markdown."""
    try:
        bank = read_bank(name, data)
    except Unreadable as error:
        raise AssetError(f"{name}, line {error.line}: {error.message}") from None
    text = bank.markdown()
    if len(text.encode()) > MAX_LESSON_BYTES:
        raise AssetError(f"{name}: {TOO_LONG}")
    return bank, text
