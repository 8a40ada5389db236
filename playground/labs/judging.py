"""A playground's lab: its goal, judged on what was exchanged."""

from collections.abc import Sequence
from functools import partial
from typing import Self

from django.core import signing
from django.http import HttpRequest
from pydantic import BaseModel

from playground.client.runs import Run
from playground.exchanges import Outcome
from playground.labs import goals
from playground.labs.goals import Step
from playground.progress import SOLVED, progress_in, readable_lesson, record_try

_signer = partial(signing.Signer, salt="playground.lab")


class Lab(BaseModel):
    """A goal as the learner's page showed it. It travels in their form, signed."""

    lesson_id: int | None  # None in an author's preview
    key: str
    steps: Sequence[Step]  # written out as plain steps, so with no solution
    met: int = 0

    @property
    def solved(self) -> bool:
        return self.met >= len(self.steps)

    @property
    def next_step(self) -> Step | None:
        return None if self.solved else self.steps[self.met]

    def at(self, met: int) -> Self:
        """Only a stored success solves a lab, even if its author has since removed a step."""
        count = len(self.steps)
        return self.model_copy(update={"met": count if met == SOLVED else min(met, count - 1)})

    def sign(self) -> str:
        return _signer().sign_object(self.model_dump(), compress=True)


def open_lab(request: HttpRequest, token: str) -> Lab | None:
    """Return a form's lab with the user's progress, unless it is not theirs to try."""
    try:
        lab = Lab(**_signer().unsign_object(token))
    except signing.BadSignature:
        return None
    if lab.lesson_id is None:
        return lab
    lesson = readable_lesson(request, lab.lesson_id)
    if not lesson or lab.key not in lesson.live_revision.labs:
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
    after = lab.model_copy(update={"met": goals.advance(lab.steps, lab.met, run.exchanges)})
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
