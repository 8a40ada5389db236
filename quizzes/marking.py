"""The one place that gives an answer its mark and an attempt its score."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

from django.db import connection

from courses.lookups import look_up
from courses.models import Lesson, Role
from quizzes.dealing import voided_in
from quizzes.kinds import kind_of
from quizzes.kinds.base import Unmappable
from quizzes.models import Acceptance, Answer, Attempt, Correction

# The fields that `set_score` and `mark_answer` set.
SCORE_FIELDS = ["earned", "possible", "share", "passed"]
MARK_FIELDS = ["credit", "voided", "correction", "accepted"]


@dataclass
class Rulings:
    """What staff have decided about one quiz, as it applies to one learner."""

    voided: Collection[int] = ()
    corrections: dict[int, Correction] = field(default_factory=dict)  # by the version shown
    acceptances: list[Acceptance] = field(default_factory=list)


def lock_rulings(lesson_id: int, *, to_change: bool = False) -> None:
    """A transaction that may make an attempt, or that stores a ruling, calls this first.

    An attempt is then either stored before a ruling, where the regrade finds it, or marked by it.
    Learners never wait for each other. SQLite has one writer at a time anyway.
    """
    if connection.vendor == "postgresql":
        lock = "pg_advisory_xact_lock" if to_change else "pg_advisory_xact_lock_shared"
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {lock}(%s)", [-lesson_id])  # other locks' numbers are above 0


def rulings_for(attempt: Attempt) -> Rulings:
    """Reads the lesson afresh, since it may have been published while the request waited."""
    outdated = not look_up(Lesson, id=attempt.lesson_id, published_id=attempt.revision_id)
    return read_rulings(attempt.lesson_id, attempt.learner_id, attempt.paper, outdated=outdated)


def read_rulings(
    lesson_id: int, learner_id: int | None, answers: Iterable[Answer], *, outdated: bool
) -> Rulings:
    """Only an `outdated` revision, which is no longer the published one, can have corrections."""
    typed = any(answer.version.kind.takes_text for answer in answers)
    accepted = list(Acceptance.objects.filter(question__lesson_id=lesson_id)) if typed else []
    class_id = _class_of(learner_id, lesson_id) if accepted or outdated else None
    return Rulings(
        voided=voided_in(lesson_id),
        corrections=_corrections_for(lesson_id, class_id) if outdated else {},
        acceptances=[each for each in accepted if each.course_class_id in (None, class_id)],
    )


def _class_of(learner_id: int | None, lesson_id: int) -> int | None:
    places = Role.objects.filter(user=learner_id, kind=Role.Kind.LEARNER, course__lessons=lesson_id)
    return places.values_list("course_class", flat=True).first()


def _corrections_for(lesson_id: int, class_id: int | None) -> dict[int, Correction]:
    """The latest for each version."""
    made = Correction.objects.standing(lesson_id).filter(course_class=class_id)
    return {each.shown_id: each for each in made.select_related("source")}


def pass_mark_of(lesson: Lesson) -> float:
    own = lesson.live_revision.rules.pass_mark
    return lesson.course.pass_mark if own is None else own


def mark_answer(answer: Answer, rulings: Rulings) -> None:
    """Saves nothing. An answer that a correction does not fit is marked as it was shown."""
    if correction := rulings.corrections.get(answer.version_id):
        with suppress(Unmappable):
            correct(answer, correction)
    answer.accepted = accepted_parts(answer, rulings.acceptances)
    answer.voided = is_void(answer, rulings.voided)
    set_credit(answer)


def correct(answer: Answer, correction: Correction) -> None:
    """Put an answer under a corrected key, or raise `Unmappable`."""
    answer.version.kind.corrected(correction.content, answer.response)
    answer.correction = correction


def accepted_parts(answer: Answer, acceptances: Iterable[Acceptance]) -> list[int]:
    own = [each for each in acceptances if each.question_id in _questions_of(answer)]
    kind = kind_of(answer.keyed)
    return sorted({part for each in own for part in kind.parts_giving(each.pick, answer.response)})


def is_void(answer: Answer, voided: Collection[int]) -> bool:
    return any(question_id in voided for question_id in _questions_of(answer))


def _questions_of(answer: Answer) -> set[int]:
    return {answer.version.question_id, answer.question_id}


def set_credit(answer: Answer) -> None:
    if not answer.overridden:
        answer.credit = kind_of(answer.keyed).score(answer.response, answer.accepted)


def set_score(attempt: Attempt, answers: Iterable[Answer]) -> None:
    """Add up marked answers against the attempt's pass mark. Saves nothing."""
    counted = [(answer.credit, answer.worth) for answer in answers if not answer.voided]
    attempt.earned = sum((credit * worth for credit, worth in counted), Fraction(0))
    attempt.possible = sum((worth for _, worth in counted), Fraction(0))
    attempt.share = float(attempt.score) if attempt.counts else None
    attempt.passed = attempt.counts and attempt.score * 100 >= Fraction(str(attempt.pass_mark))


def mark_attempt(attempt: Attempt, answers: Collection[Answer], rulings: Rulings) -> None:
    for answer in answers:
        mark_answer(answer, rulings)
    set_score(attempt, answers)
