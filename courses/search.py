"""Search over published prose, by substring, so that punctuation and every script are found."""

import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Case, Q, QuerySet, Value, When
from django.urls import reverse

from courses.models import Lesson, Section
from markup import document

MAX_QUERY_LENGTH = 200
MAX_TERMS = 8
MAX_HITS = 20


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def index_lesson(lesson: Lesson, sections: list[document.Section]) -> None:
    lesson.sections.all().delete()
    if not sections or sections[0].heading not in ("", lesson.title):
        sections = [document.Section("", "", ""), *sections]  # so that the title is found
    Section.objects.bulk_create(
        Section(
            lesson=lesson,
            anchor=section.anchor,
            heading=section.heading or lesson.title,
            text=section.text,
            folded_heading=fold(section.heading or lesson.title),
            folded_text=fold(f"{section.heading or lesson.title}\n{section.text}"),
        )
        for section in sections
    )


class Piece(NamedTuple):
    text: str
    matches: bool = False


@dataclass(frozen=True)
class Hit:
    url: str
    course: str
    lesson: str
    heading: str
    snippet: list[Piece]


def terms_of(query: str) -> list[str]:
    words = fold(query[:MAX_QUERY_LENGTH]).replace("\0", " ").split()
    terms = (word.strip('"`“”') or word for word in words)
    return list(dict.fromkeys(terms))[:MAX_TERMS]


def search(lessons: QuerySet[Lesson], query: str) -> list[Hit]:
    """Return the best sections that hold every word. Headings and the exact phrase rank first."""
    terms = terms_of(query)
    if not terms:
        return []
    phrase = " ".join(terms)
    points = [
        (Q(folded_heading=phrase), 8),
        *((Q(folded_heading__contains=term), 4) for term in terms),
        (Q(folded_text__contains=f" {phrase} "), 2),
        (Q(folded_text__contains=phrase), 3),
    ]
    rank = sum((Case(When(test, then=n), default=0) for test, n in points), start=Value(0))
    found = Section.objects.filter(*(Q(folded_text__contains=t) for t in terms), lesson__in=lessons)
    best = list(found.order_by(rank.desc(), "id").values_list("id", flat=True)[:MAX_HITS])
    rows = Section.objects.filter(pk__in=best).values_list(
        "id", "lesson__course__slug", "lesson__slug", "anchor",
        "lesson__course__title", "lesson__title", "heading", "text",
    )  # fmt: skip
    hits = {}
    for id_, course_slug, slug, anchor, course, lesson, heading, text in rows:
        url = reverse("learning:lesson", args=[course_slug, slug]) + (
            f"#{anchor}" if anchor else ""
        )
        hits[id_] = Hit(url, course, lesson, heading, snippet(text, terms))
    return [hits[id_] for id_ in best if id_ in hits]


def snippet(text: str, terms: list[str]) -> list[Piece]:
    """Return the text around the first match, cut at each match."""
    pattern = re.compile(
        f"({'|'.join(map(re.escape, sorted(terms, key=len, reverse=True)))})", re.I
    )
    first = pattern.search(text)
    start = max(0, first.start() - 60) if first else 0
    if first and start:
        start = text.find(" ", start, first.start()) + 1 or start
    end = start + 220
    parts = pattern.split(" ".join(text[start:end].split()))
    pieces = [Piece(part, matches=n % 2 == 1) for n, part in enumerate(parts)]
    return [Piece("…" if start else ""), *pieces, Piece("…" if end < len(text) else "")]
