"""Search over published prose, by substring, so that punctuation and every script are found."""

import unicodedata

from courses.models import Lesson, Section
from markup import document


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def index_lesson(lesson: Lesson, sections: list[document.Section]) -> None:
    lesson.sections.all().delete()
    if not sections or sections[0].anchor:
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
