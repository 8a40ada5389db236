"""Search over published prose, by substring, so that punctuation and every script are found."""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Case, Count, Expression, F, Q, QuerySet, Value, When
from django.urls import reverse

from courses.models import Lesson, Section
from markup import document
from markup.direction import direction_of

MAX_QUERY_LENGTH = 200
MAX_TERMS = 12
MAX_HITS = 20

PLAIN_SIGNS = str.maketrans("‐‑‒–—−‘’“”", "------''\"\"")
# Accents, and Arabic's vowel signs, hamza and stretching. People search without them.
ACCENT = re.compile("[\u0300-\u036f\u0640\u064b-\u0655\u0670]")
SENTENCE_MARKS = "\"'`«»„()?!¿¡؟.,:;،。、"
# Chinese and Japanese put no space before or after a word in another script.
WORD = re.compile(r"[\u3040-\u9fff]+|[^\s\u3040-\u9fff]+")


def fold(text: str) -> str:
    bare = ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(PLAIN_SIGNS)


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
    language: str
    snippet: list[Piece]
    has_every_word: bool

    @property
    def direction(self) -> str:
        return direction_of(self.heading + " " + "".join(piece.text for piece in self.snippet))


def terms_of(query: str) -> list[str]:
    """The words without the marks around them. Marks alone are searched for as they are."""
    words = WORD.findall(fold(query[:MAX_QUERY_LENGTH]).replace("\0", " "))
    bare = [word.strip(SENTENCE_MARKS) for word in words]
    terms = [word for word in bare if word] or words
    return list(dict.fromkeys(terms))[:MAX_TERMS]


def search(lessons: QuerySet[Lesson], query: str) -> list[Hit]:
    """Return the best sections. Rare words count most, so a question's small ones hide nothing."""
    terms = terms_of(query)
    sections = Section.objects.filter(lesson__in=lessons)
    weights = _weights(sections, terms)
    if not weights:
        return []
    covered = _points([(_holds(term), weight) for term, weight in weights.items()])
    found = sections.annotate(covered=covered).filter(covered__gt=0)
    ranked = found.order_by(_rank(weights, " ".join(terms)).desc(), "id")
    best = dict(ranked.values_list("id", "covered")[:MAX_HITS])
    enough = max(best.values(), default=0) / 2
    rows = _rows([id_ for id_ in best if best[id_] >= enough])
    # To mark "is" inside every "this" would bury the word that matters.
    telling = [term for term in weights if weights[term] >= max(weights.values()) / 3]
    return [_hit(rows[id_], terms, telling) for id_ in best if id_ in rows]


def _holds(text: str) -> Q:
    return Q(folded_text__contains=text)


def _weights(sections: QuerySet[Section], terms: list[str]) -> dict[str, int]:
    """The terms that some section holds, the rarest and heaviest first."""
    if not terms:
        return {}
    counters = {f"term{n}": Count("id", filter=_holds(term)) for n, term in enumerate(terms)}
    counts = sections.aggregate(total=Count("id"), **counters)
    holding = {term: counts[f"term{n}"] for n, term in enumerate(terms) if counts[f"term{n}"]}
    rarest_first = sorted(holding, key=lambda term: holding[term])
    most = counts["total"] + 1
    return {term: math.ceil(100 * math.log(most / holding[term])) for term in rarest_first}


def _rank(weights: dict[str, int], phrase: str) -> Expression:
    """A word counts for more in a heading or at a word's start, and so does the exact phrase."""
    total = sum(weights.values())
    tests = [(Q(folded_heading=phrase), 4 * total), (_holds(phrase), 2 * total)]
    for term, weight in weights.items():
        tests.append((_holds(term), 4 * weight))
        tests.append((Q(folded_heading__contains=term), 3 * weight))
        tests.append((_holds(f" {term}"), weight))
    return _points(tests)


def _points(tests: list[tuple[Q, int]]) -> Expression:
    return sum((Case(When(test, then=points), default=0) for test, points in tests), Value(0))


def _rows(ids: list[int]) -> dict[int, dict[str, str]]:
    rows = Section.objects.filter(pk__in=ids).values(
        *("id", "anchor", "heading", "text", "folded_text"),
        course_slug=F("lesson__course__slug"),
        course_title=F("lesson__course__title"),
        course_language=F("lesson__course__language"),
        slug=F("lesson__slug"),
        title=F("lesson__title"),
        language=F("lesson__published__language"),
    )
    return {row["id"]: row for row in rows}


def _hit(row: dict[str, str], terms: list[str], telling: list[str]) -> Hit:
    url = reverse("learning:lesson", args=[row["course_slug"], row["slug"]])
    return Hit(
        url=f"{url}#{row['anchor']}" if row["anchor"] else url,
        course=row["course_title"],
        lesson=row["title"],
        heading=row["heading"],
        language=row["language"] or row["course_language"],
        snippet=snippet(row["text"], telling),
        has_every_word=all(term in row["folded_text"] for term in terms),
    )


def snippet(text: str, terms: list[str]) -> list[Piece]:
    """Return the text around the first of the terms that it holds, cut at each match."""
    text = " ".join(text.split())
    # Each letter becomes one other, so a place in the plain text is the same in the original.
    letters = {ord(letter): fold(letter) for letter in set(text)}
    plain = text.translate({code: bare for code, bare in letters.items() if len(bare) == 1})
    matches = (re.search(_with_accents(term), plain) for term in terms)
    first = next((match.start() for match in matches if match), 0)
    start = max(0, first - 60)
    if start:
        start = text.find(" ", start, first) + 1 or start
    end = start + 200
    if end < len(text):
        end = max(text.rfind(" ", start, end), end - 20)
    pattern = re.compile("|".join(map(_with_accents, sorted(terms, key=len, reverse=True))))
    pieces = [Piece("…" if start else "")]
    for match in pattern.finditer(plain, start, end):
        pieces.append(Piece(text[start : match.start()]))
        pieces.append(Piece(text[match.start() : match.end()], matches=True))
        start = match.end()
    return [*pieces, Piece(text[start:end]), Piece("…" if end < len(text) else "")]


def _with_accents(term: str) -> str:
    return "".join(f"{re.escape(letter)}{ACCENT.pattern}*" for letter in term)
