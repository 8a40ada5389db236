"""Which questions an attempt asks and in what order, before anything is stored."""

import random
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from django.core import signing
from django.utils import timezone

from accounts.signatures import signature
from courses.cache import per_version
from courses.lookups import look_up
from courses.models import Course, Lesson
from markup.document import QuizRules
from quizzes.models import Answer, Attempt, Question, QuestionVersion


@dataclass(frozen=True)
class Ticket:
    """Which attempt a form belongs to. Its shuffle follows from this and the site's secret."""

    lesson_id: int
    revision_id: int
    number: int
    learner_id: int | None
    drawn: list[int] | None = None  # positions, so that voiding a question changes no open page
    shown_at: float = field(default_factory=lambda: timezone.now().timestamp())

    @classmethod
    def of(cls, attempt: Attempt, drawn: list[int] | None = None) -> Self:
        return cls(
            attempt.lesson_id, attempt.revision_id, attempt.number, attempt.learner_id, drawn
        )

    def sign(self) -> str:
        return signing.Signer(salt="quiz ticket").sign_object(list(vars(self).values()))

    @classmethod
    def unsign(cls, signed: str) -> Self:
        """Raises `BadSignature`."""
        return cls(*signing.Signer(salt="quiz ticket").unsign_object(signed))

    @property
    def seed(self) -> int:
        named = f"{self.lesson_id} {self.revision_id} {self.number} {self.learner_id}"
        return int(signature("shuffle", named), 16)


def lay_out(versions: Iterable[QuestionVersion], seed: int, *, shuffle: bool) -> list[Answer]:
    """Return an unsaved, empty answer for each question, with the order of its choices."""
    answers = []
    for version in versions:
        order = list(range(len(version.content.choices)))
        if version.kind.order_tells_key or (shuffle and not version.content.keep_order):
            random.Random(seed + version.position).shuffle(order)
        answers.append(Answer(version=version, position=version.position, order=order))
    return answers


def draw(
    versions: Sequence[QuestionVersion],
    rules: QuizRules,
    seed: int,
    seen: Collection[int],
    voided: Collection[int],
) -> list[QuestionVersion]:
    """Pick the quiz's questions, those not `seen` first. A heading not named keeps them all."""
    if not rules.draw:
        return list(versions)
    shuffled = random.Random(seed - 1).sample(versions, len(versions))
    pool = [version for version in shuffled if version.question_id not in voided]
    pool.sort(key=lambda version: version.question_id in seen)
    if isinstance(rules.draw, int):
        drawn = pool[: rules.draw]
    else:
        limits, drawn = dict(rules.draw), []
        for section in {version.section for version in pool}:
            drawn += [each for each in pool if each.section == section][: limits.get(section)]
    return sorted(drawn, key=lambda version: version.position)


def voided_in(lesson_id: int) -> set[int]:
    return {question.pk for question in look_up(Question, lesson_id=lesson_id, voided=True)}


@per_version
def versions_of(course: Course, revision_id: int) -> list[QuestionVersion]:
    """The questions of one of the course's revisions, in order."""
    versions = QuestionVersion.objects.filter(revision=revision_id, revision__lesson__course=course)
    return list(versions.order_by("position"))


def deal(lesson: Lesson, number: int, learner_id: int | None) -> tuple[Ticket, list[Answer]]:
    """Return the ticket and the unsaved answers of a new attempt at a live lesson."""
    revision = lesson.live_revision
    ticket = Ticket(lesson.pk, revision.pk, number, learner_id)
    versions = versions_of(lesson.course, revision.pk)
    if revision.rules.draw:
        earlier = Answer.objects.filter(attempt__learner_id=learner_id, attempt__lesson=lesson)
        seen = set(earlier.values_list("version__question", flat=True)) if learner_id else set()
        versions = draw(versions, revision.rules, ticket.seed, seen, voided_in(lesson.pk))
        ticket = replace(ticket, drawn=[version.position for version in versions])
    return ticket, lay_out(versions, ticket.seed, shuffle=revision.rules.shuffle)


def draws_nothing(lesson: Lesson) -> bool:
    """A draw leaves void questions out, which may be all of them."""
    return bool(lesson.live_revision.rules.draw) and not deal(lesson, 1, None)[0].drawn


def dealt_with(course: Course, ticket: Ticket, rules: QuizRules) -> list[Answer]:
    """Return again the unsaved answers that `deal` gave with this ticket."""
    versions = versions_of(course, ticket.revision_id)
    if ticket.drawn is not None:
        versions = [version for version in versions if version.position in ticket.drawn]
    return lay_out(versions, ticket.seed, shuffle=rules.shuffle)
