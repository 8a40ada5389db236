"""Proving a lab against the sandbox: each solution meets its step, and no near miss does."""

import secrets
import time
from collections.abc import Iterator

from playground.client import conversation, elicitation
from playground.client.runs import LISTEN_SECONDS, Next, Run
from playground.connection import Caller
from playground.exchanges import Exchange, Outcome
from playground.jsontext import dumps
from playground.labs import goals
from playground.labs.blocks import Block, Try
from playground.setups import forms
from playground.setups.validation import Keys, SetupError

PATIENCE_SECONDS = 70  # the sandbox's longest task takes 60
POLL_SECONDS = 0.1


def prove_lab(block: Block, listen_seconds: float = LISTEN_SECONDS) -> Iterator[SetupError]:
    """Play the block's solutions and near misses, and yield what went otherwise than it should."""
    # Each lab is another visitor, so that a long course stays within the sandbox's limits.
    caller = Caller("http://localhost", address=secrets.token_hex(4))

    def exchanges_of(index: int, changes: Keys) -> list[Exchange]:
        run = play(caller, block.try_at(index, changes), listen_seconds)
        if run.verdict and run.verdict.kind == Outcome.NO_REPLY:
            # Or a sandbox that is down would pass every near miss.
            raise SetupError(run.verdict.sentence)
        return run.exchanges

    met = 0
    for index, step in enumerate(block.goal):
        for number, miss in enumerate(step.near_misses):
            name = f"Near miss {number + 1} of step {index + 1}"
            place = "goal", index, "near_misses", number
            try:
                if goals.advance(block.goal, index, exchanges_of(index, miss)) > index:
                    advice = "Add a condition that tells it from a right try."
                    yield SetupError(f"{name} meets the step. {advice}", *place)
            except SetupError as error:
                yield SetupError(f"{name} could not be tried. {error}", *place)
        if not step.solution and met > index:
            continue
        name = f"The solution of step {index + 1}"
        if not step.solution:
            name = f"Step {index + 1} has no solution, and"
        try:
            exchanges = exchanges_of(index, step.solution)
            met = goals.advance(block.goal, index, exchanges)
            if met == index:
                unmet = " ".join(goals.shortfall(step, exchanges))
                yield SetupError(f"{name} falls short. {unmet}", "goal", index, "solution")
        except SetupError as error:
            yield SetupError(f"{name} could not be tried. {error}", "goal", index, "solution")


def play(
    caller: Caller, tried: Try, listen_seconds: float, patience: float = PATIENCE_SECONDS
) -> Run:
    """Press "Send" as a learner would, and go on until the run ends or the try has no move for it.

    Raises SetupError if the form cannot hold the set-up.
    """
    run = Run(caller, forms.setup_from(forms.values_of(tried)), listen_seconds=listen_seconds)
    conversation.start(run)
    deadline = time.monotonic() + patience
    while run.next and not run.reply and time.monotonic() < deadline:
        form = _next_form(run, tried)
        if form is None:
            break
        list(conversation.resume(run, form))
    return run


def _next_form(run: Run, tried: Try) -> dict[str, str] | None:
    if tried.cancel and "task" in run.held:
        return {"cancel": "on"}
    if run.next == Next.APP:
        call = {"method": "tools/call", "params": {"name": tried.app_call}}
        return {"message": dumps(call)} if tried.app_call else None
    if run.next == Next.INPUT:
        return _filled_in(run, tried) if tried.action or tried.answer is not None else None
    if run.next == Next.POLL:
        if tried.follow == "manual":
            return None
        time.sleep(POLL_SECONDS)
    return {}


def _filled_in(run: Run, tried: Try) -> dict[str, str]:
    form: dict[str, str] = {"reply": tried.action or "accept"}
    for _, fields in elicitation.questions(run.held["asked"]):
        for field in fields:
            value = (tried.answer or {}).get(field.key, field.schema.get("default"))
            # A browser sends nothing for a box that is not ticked.
            if value is not None and value is not False:
                form[field.name] = str(value)
    return form
