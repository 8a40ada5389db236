"""The questions of an attempt, in their order, before anything is stored."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from typing import Self

from django.core import signing
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.crypto import salted_hmac

from courses.prepared import prepared
from markup.document import QuizRules
from quizzes.models import Answer, QuestionVersion

MAX_BLANK_LENGTH = 1000


@dataclass(frozen=True)
class Ticket:
    """Which attempt a form belongs to. Its shuffle follows from this and the site's secret."""

    lesson_id: int
    revision_id: int
    number: int
    learner_id: int | None

    def sign(self) -> str:
        return signing.Signer(salt=__name__).sign_object(astuple(self))

    @classmethod
    def unsign(cls, signed: str) -> Self:
        """Raises `BadSignature`."""
        return cls(*signing.Signer(salt=__name__).unsign_object(signed))

    @property
    def seed(self) -> int:
        return int(salted_hmac(__name__, str(self), algorithm="sha256").hexdigest(), 16)


def lay_out(versions: Iterable[QuestionVersion], seed: int, *, shuffle: bool) -> list[Answer]:
    """Return an unsaved, empty answer for each question, with the order of its choices."""
    answers = []
    for version in versions:
        order = list(range(len(version.content.choices)))
        if shuffle and not version.content.keep_order:
            random.Random(seed + version.position).shuffle(order)
        answers.append(Answer(version=version, position=version.position, order=order))
    return answers


def draw(
    versions: Sequence[QuestionVersion], rules: QuizRules, seed: int, seen: set[int]
) -> list[QuestionVersion]:
    """Pick the quiz's questions, those not in `seen` first. A heading not named keeps them all."""
    if not rules.draw:
        return list(versions)
    pool = random.Random(seed - 1).sample(versions, len(versions))
    pool.sort(key=lambda version: version.question_id in seen)
    if isinstance(rules.draw, int):
        drawn = pool[: rules.draw]
    else:
        wanted, drawn = dict(rules.draw), []
        for version in pool:
            wanted[version.section] = wanted.get(version.section, len(pool)) - 1
            if wanted[version.section] >= 0:
                drawn.append(version)
    return sorted(drawn, key=lambda version: version.position)


def drawn_count(rules: QuizRules, sections: dict[str, int]) -> int:
    """How many questions an attempt has, given how many stand under each heading."""
    if isinstance(rules.draw, dict):
        return sum(min(count, rules.draw.get(name, count)) for name, count in sections.items())
    return min(sum(sections.values()), rules.draw or sum(sections.values()))


@prepared
def _versions(revision_id: int) -> QuerySet[QuestionVersion]:
    return QuestionVersion.objects.filter(revision_id=revision_id).order_by("position")


def deal(ticket: Ticket, rules: QuizRules) -> list[Answer]:
    """Return the same unsaved answers each time that it is given a ticket."""
    seen: set[int] = set()
    if rules.draw and ticket.learner_id:
        earlier = Answer.objects.filter(
            attempt__learner_id=ticket.learner_id,
            attempt__lesson_id=ticket.lesson_id,
            attempt__number__lt=ticket.number,
        )
        seen = set(earlier.values_list("version__question_id", flat=True))
    seed, versions = ticket.seed, _versions(ticket.revision_id)
    return lay_out(draw(versions, rules, seed, seen), seed, shuffle=rules.shuffle)


def fill_in(answers: Iterable[Answer], form: QueryDict) -> list[Answer]:
    """Copy a form's picks and flags into `answers`, and return the ones that changed.

    What is left empty keeps its value, which another device may have saved, unless the form
    names that question in `questions`, for its answer, or in `flags`.
    """
    questions, flags = set(form.getlist("questions")), set(form.getlist("flags"))
    changed = []
    for answer in answers:
        before, position = (answer.picked, answer.flagged), str(answer.position)
        picked, flagged = _picks(answer, form), f"flag{position}" in form
        if picked or position in questions:
            answer.picked = picked
        if flagged or position in flags:
            answer.flagged = flagged
        if (answer.picked, answer.flagged) != before:
            changed.append(answer)
    return changed


def _picks(answer: Answer, form: QueryDict) -> list[int] | list[str]:
    """A choice's value is its place on the page, which says nothing about the key."""
    values = form.getlist(f"q{answer.position}")
    if answer.order:
        return sorted(choice for place, choice in enumerate(answer.order) if str(place) in values)
    texts = [value[:MAX_BLANK_LENGTH] for value in values[: len(answer.version.content.blanks)]]
    return texts if any(text.strip() for text in texts) else []
