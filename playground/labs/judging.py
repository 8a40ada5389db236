"""A playground's lab: its goal, judged on what was exchanged."""

from dataclasses import astuple, dataclass, replace
from typing import Self

from django.core import signing
from django.http import HttpRequest

from courses.access import may_read_lesson
from courses.models import Course
from courses.published import live_lesson
from playground.client.runs import Run
from playground.exchanges import Outcome
from playground.labs import goals
from playground.labs.goals import Step
from playground.progress import SOLVED, progress_in, record_try

SALT = "playground.labs"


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
        return signing.Signer(salt=SALT).sign_object(astuple(self), compress=True)

    @classmethod
    def unsign(cls, token: str) -> Self:
        lesson_id, key, steps, met = signing.Signer(salt=SALT).unsign_object(token)
        return cls(lesson_id, key, tuple(Step(*step) for step in steps), met)


def open_lab(request: HttpRequest, token: str) -> Lab | None:
    """Return a form's lab with the user's progress, unless it is not theirs to try."""
    try:
        lab = Lab.unsign(token)
    except signing.BadSignature:
        return None
    if lab.lesson_id is None:
        return lab
    course = Course.objects.filter(lessons=lab.lesson_id).first()
    lesson = live_lesson(course, pk=lab.lesson_id) if course else None
    if not lesson or lab.key not in lesson.live_revision.labs:
        return None
    if not may_read_lesson(request, lesson):
        return None
    if not request.user.is_authenticated:
        # The cookie must be set now: a streamed answer is judged after its headers have gone.
        request.session.setdefault("labs", {})
    stored = lab.at(progress_in(request, lesson.pk).get(lab.key, 0))
    # A page that is further on was drawn for someone else, or for a sign-in that has ended.
    return stored if stored.met >= lab.met else None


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
    if lab.lesson_id is not None:
        record_try(request, lab.lesson_id, lab.key, met=lab.met, solved=lab.solved, mistake=mistake)
