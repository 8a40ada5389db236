"""The one path from a lesson's Markdown to what a page shows."""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby

from markup.direction import direction_of_prose, mark_directions
from markup.document import Activity, Document, Heading, Problem, Question, Section
from markup.finishing import Finisher
from markup.front import split_front_matter
from markup.limits import MAX_LESSON_BYTES
from markup.links import Resolver
from markup.pieces import HEADINGS, Piece, Quiz, Slot
from markup.quiz import QuestionError
from markup.quiz.lesson_settings import check_rules, drawn_count
from markup.quiz.rendering import render_question
from markup.render import Renderer
from markup.source import Unreadable

# Raise this whenever the same source would give other HTML, so that stored lessons follow.
RENDERER_VERSION = 13

WORDS_PER_MINUTE = 200
MINUTES_PER_QUESTION = 0.5
# Chinese and Japanese have no spaces, and are read at about two characters to a word.
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\s\u3040-\u30ff\u3400-\u9fff]+")

# For the pointer only: by keyboard, "On this page" has the same links.
PERMALINK = '<a class="permalink" href="#{}" tabindex="-1" aria-hidden="true"></a>'

Block = Question | Activity


def parse_lesson(source: str, resolve: Resolver | None = None) -> Document:
    """Render a lesson. Whatever is wrong with it is in `problems`; bad input never raises.

    `resolve` is given each relative link or image target as written, and says where it leads.
    """
    if len(source.encode(errors="replace")) > MAX_LESSON_BYTES:
        message = f"A lesson can be at most {MAX_LESSON_BYTES // 1000} KB. Split this one."
        return Document(problems=[Problem(1, message)])
    head = split_front_matter(source)
    document = Document(title=head.front.title, front=head.front, problems=head.problems)
    finisher = Finisher(Renderer(document, head.body), resolve)
    try:
        items = list(finisher.pieces(finisher.renderer.render(head.body, head.body_line)))
        _mark_prose(items, finisher)
        document.parts = list(_join_html(_assemble(items, finisher, document)))
        document.reading_minutes = _reading_minutes(document)
    except Unreadable as error:
        problems = [*document.problems, Problem(error.line, error.message)]
        document = Document(title=document.title, front=head.front, problems=problems)
    if not document.errors:
        document.problems += check_rules(document, head)
    errors = {(problem.line, problem.message) for problem in document.errors}
    problems = [p for p in document.problems if p.error or (p.line, p.message) not in errors]
    document.problems = sorted(dict.fromkeys(problems), key=lambda problem: problem.line)
    return document


def _mark_prose(items: list[Slot], finisher: Finisher) -> None:
    pieces = [item for item in items if isinstance(item, Piece)]
    direction = direction_of_prose(pieces)
    mark_directions(pieces, direction)
    if any(piece.text.strip() for piece in pieces):  # else its questions go by themselves
        finisher.direction = direction


def _assemble(items: list[Slot], finisher: Finisher, document: Document) -> list[Piece | Block]:
    """Name the headings, cut the text into sections and render the questions in their places."""
    parts: list[Piece | Block] = []
    texts: list[str] = []  # under the latest heading
    sections = [(Heading(0, "", ""), texts)]
    heading: list[Piece] = []
    topic = ""
    for item in items:
        if isinstance(item, Quiz):
            try:
                parts.append(render_question(item, topic, finisher))
            except QuestionError as error:
                document.problems.append(Problem(item.line + error.offset, str(error)))
            continue
        parts.append(item)
        if isinstance(item, Activity):
            continue
        if not heading and item.tag not in HEADINGS:
            texts.append(item.text)
            continue
        heading.append(item)
        if item.tag == f"/{heading[0].tag}":
            leads = len(sections) == 1 and not _plain(texts)
            found = _add_heading(heading, leads, finisher, document)
            texts = []
            sections.append((found, texts))
            topic = {1: "", 2: found.text}.get(found.level, topic)
            heading = []
    cut = (Section(above.anchor, above.text, _plain(texts)) for above, texts in sections)
    document.sections = [section for section in cut if section.heading or section.text]
    return parts


def _add_heading(
    pieces: list[Piece], leads: bool, finisher: Finisher, document: Document
) -> Heading:
    text = _plain([piece.text for piece in pieces])
    heading = Heading(int(pieces[0].tag[1]), finisher.name_heading(pieces[0], text), text)
    document.title = document.title or text
    if leads and heading.level == 1 and text.casefold() == document.title.casefold():
        _hide_title(pieces)
    elif text:
        document.headings.append(heading)
        pieces[-1].html = PERMALINK.format(escape(heading.anchor)) + pieces[-1].html
    return heading


def _join_html(parts: list[Piece | Block]) -> Iterator[str | Block]:
    written = (part.html if isinstance(part, Piece) else part for part in parts)
    for is_html, run in groupby(written, lambda part: isinstance(part, str)):
        if not is_html:
            yield from run
        elif (html := "".join(map(str, run))).strip():
            yield html


def _reading_minutes(document: Document) -> int:
    words = sum(len(WORD.findall(section.text)) for section in document.sections)
    minutes = words / WORDS_PER_MINUTE + sum(each.minutes for each in document.activities)
    asked = drawn_count(document.front.quiz, document.question_sections)
    return max(1, round(minutes + MINUTES_PER_QUESTION * asked))


def _plain(texts: list[str]) -> str:
    return " ".join("".join(texts).split())


def _hide_title(heading: list[Piece]) -> None:
    """The page prints the title itself. Its anchors and images stay."""
    for piece in heading:
        if piece.tag != "img":
            found = re.search(r' id="[^"]*"', piece.html) if piece.id else None
            piece.html = f"<span{found[0]}></span>" if found else ""
