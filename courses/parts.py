"""A lesson's body as `Revision.parts` stores it. Nothing else knows the stored form."""

from dataclasses import dataclass
from itertools import count
from typing import Any

from markup.document import ACTIVITIES, Activity, Document


@dataclass(frozen=True)
class QuestionPlace:
    """Where a question stands. The question itself, which has a key, is stored apart."""

    position: int


Part = str | QuestionPlace | Activity


def parts_of(document: Document) -> list[Part]:
    positions = count()
    return [
        part if isinstance(part, str | Activity) else QuestionPlace(next(positions))
        for part in document.parts
    ]


def encode(part: Part) -> str | dict[str, Any]:
    if isinstance(part, QuestionPlace):
        return {"question": part.position}
    if isinstance(part, Activity):
        return {part.kind: part.source}
    return part


def decode(stored: str | dict[str, Any]) -> Part:
    if isinstance(stored, str):
        return stored
    [(kind, value)] = stored.items()
    return QuestionPlace(value) if kind == "question" else ACTIVITIES[kind](value)
