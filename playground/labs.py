"""Each learner's progress in labs: in the database or, for a visitor, in the session."""

from dataclasses import astuple, dataclass, replace
from typing import Self

from django.contrib.auth.models import AnonymousUser
from django.contrib.sessions.backends.base import SessionBase
from django.core import signing
from django.db.models import QuerySet
from django.http import HttpRequest

from accounts.models import User
from courses.access import may_read_lesson
from courses.models import Lesson
from courses.prepared import prepared
from playground import goals
from playground.client.runs import Run
from playground.exchanges import Outcome
from playground.goals import MAX_STEPS, Step
from playground.models import LabAttempt

# Stands for the steps met in a solved lab, which stays solved if its author adds a step.
SOLVED = MAX_STEPS + 1


@dataclass(frozen=True)
class Lab:
    """A goal as the learner's page showed it. It travels in their form, signed."""

    lesson_id: int | None  # None in an author's preview
    key: str
    steps: tuple[Step, ...]
    met: int = 0

    @property
    def solved(self) -> bool:
        return self.met >= len(self.steps)

    def at(self, met: int) -> Self:
        """Only a stored success solves a lab, even if its author has since removed a step."""
        count = len(self.steps)
        return replace(self, met=count if met == SOLVED else min(met, count - 1))

    def sign(self) -> str:
        return signing.Signer(salt=__name__).sign_object(astuple(self), compress=True)

    @classmethod
    def unsign(cls, token: str) -> Self:
        lesson_id, key, steps, met = signing.Signer(salt=__name__).unsign_object(token)
        return cls(lesson_id, key, tuple(Step(*step) for step in steps), met)


@prepared
def _attempts(learner_id: int, lesson_id: int) -> QuerySet[LabAttempt, tuple[str, int, bool]]:
    attempts = LabAttempt.objects.filter(learner_id=learner_id, lesson_id=lesson_id)
    return attempts.values_list("lab", "steps_met", "success").distinct()


@prepared
def _live_lesson(lesson_id: int) -> QuerySet[Lesson]:
    lessons = Lesson.objects.live().select_related("course", "published")
    return lessons.only("course", "published__labs").filter(pk=lesson_id)


def progress_in(request: HttpRequest, lesson_id: int) -> dict[str, int]:
    """Return the number of steps met, or SOLVED, for each lab of a lesson that was tried."""
    if not request.user.is_authenticated:
        return request.session.get("labs", {}).get(str(lesson_id), {})
    rows = _attempts(request.user.pk, lesson_id)
    # Sorted, so that the furthest try at each lab is the one that stays.
    return dict(sorted((lab, SOLVED if success else met) for lab, met, success in rows))


def open_lab(request: HttpRequest, token: str) -> Lab | None:
    """Return a form's lab with the user's progress, unless it is not theirs to try."""
    try:
        lab = Lab.unsign(token)
    except signing.BadSignature:
        return None
    if lab.lesson_id is None:
        return lab
    lesson = next(iter(_live_lesson(lab.lesson_id)), None)
    if not lesson or lab.key not in lesson.live_revision.labs:
        return None
    if not may_read_lesson(request, lesson):
        return None
    if not request.user.is_authenticated:
        # The cookie must be set now: a streamed answer is judged after its headers have gone.
        request.session.setdefault("labs", {})
    return lab.at(progress_in(request, lesson.pk).get(lab.key, 0))


def judge(request: HttpRequest, lab: Lab, run: Run) -> Lab:
    """Return the lab after a run's new exchanges. Stores progress, or a failed try."""
    if lab.solved or not run.exchanges:
        return lab
    after = replace(lab, met=goals.advance(lab.steps, lab.met, run.exchanges))
    if after.met > lab.met:
        run.advanced, run.unmet = True, []
        _store(request, after)
    # A sandbox that is down is not the learner's failure.
    elif run.verdict and run.verdict.kind != Outcome.NO_REPLY and not run.advanced:
        unmet = goals.shortfall(lab.steps[lab.met], run.exchanges)
        run.unmet = min(unmet, run.unmet or unmet, key=len)
        if run.is_over:
            _store(request, lab, run.explanation.mistake if run.explanation else "")
    return after


def _store(request: HttpRequest, lab: Lab, mistake: str = "") -> None:
    if lab.lesson_id is None:
        return
    if request.user.is_authenticated:
        attempt = LabAttempt(
            learner_id=request.user.pk,
            lesson_id=lab.lesson_id,
            lab=lab.key,
            success=lab.solved,
            steps_met=lab.met,
            mistake=mistake,
        )
        LabAttempt.objects.bulk_create([attempt], ignore_conflicts=True)
    elif lab.met:
        session = request.session
        if not session.modified:
            # Read it again: another lab may have been solved while this one's stream was open.
            session = type(session)(session.session_key)
        progress = session.setdefault("labs", {}).setdefault(str(lab.lesson_id), {})
        progress[lab.key] = SOLVED if lab.solved else lab.met
        session.save()


def unsolved_labs(user: User | AnonymousUser, lesson: Lesson) -> list[str]:
    """Return the keys of the published lesson's labs that the user has yet to solve."""
    labs: list[str] = lesson.live_revision.labs
    if not labs or not user.is_authenticated:
        return labs
    solved = {lab for lab, _, success in _attempts(user.pk, lesson.pk) if success}
    return [lab for lab in labs if lab not in solved]


def claim_labs(session: SessionBase, user: User) -> None:
    """Move a visitor's progress to the account that they have signed in to."""
    if not (progress := session.pop("labs", {})):
        return
    attempts = [
        LabAttempt(
            learner=user,
            lesson_id=lesson_id,
            lab=lab,
            success=met == SOLVED,
            steps_met=0 if met == SOLVED else met,
        )
        for lesson_id in Lesson.objects.filter(pk__in=progress).values_list("pk", flat=True)
        for lab, met in progress[str(lesson_id)].items()
    ]
    LabAttempt.objects.bulk_create(attempts, ignore_conflicts=True)
