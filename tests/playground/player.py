"""Plays a lesson's playground block against the sandbox, as a learner in a browser would."""

import time

from playground import forms, goals
from playground.blocks import MOVES, read_block
from playground.client import elicitation, resuming, starting
from playground.client.runs import Next, Run
from playground.connection import Caller
from playground.jsontext import dumps
from playground.setups import Setup, merge

CALLER = Caller("http://testserver", "127.0.0.1")
PATIENCE = 4
LISTEN_SECONDS = 2.6


def play(source="", **changes):
    """Press "Send" with some keys changed, and follow the run. Sets `steps_met` on it."""
    block = read_block(source)
    run = _play(block.keys, changes)
    run.steps_met = goals.advance(block.steps, 0, run.exchanges)
    return run


def solve(source):
    """Play each step's solution in turn, and fail at the first step that stays unmet."""
    block = read_block(source)
    keys, met = block.keys, 0
    for index, (step, solution) in enumerate(zip(block.steps, block.solutions, strict=True)):
        if met <= index:
            run = _play(keys, solution)
            met = goals.advance(block.steps, met, run.exchanges)
            assert met > index, f"{step.say} {goals.shortfall(step, run.exchanges)} {run.verdict}"
        keys = _changed(keys, solution)
    return bool(block.steps)


def _changed(keys, changes):
    return merge(keys, {key: value for key, value in changes.items() if key not in MOVES})


def _play(keys, changes):
    # Through the form's fields, so that only what a learner can set is played.
    setup = forms.setup_from(forms.values_of(Setup.from_keys(_changed(keys, changes))))
    run = Run(CALLER, setup, listen_seconds=LISTEN_SECONDS)
    starting.start(run)
    deadline = time.monotonic() + PATIENCE
    while run.next and time.monotonic() < deadline:
        if (form := _next_form(run, changes)) is None:
            break
        list(resuming.resume(run, form))
        if run.reply:
            break
    return run


def _next_form(run, changes):
    if changes.get("cancel") and "task" in run.held:
        return {"cancel": "on"}
    if run.next == Next.APP:
        call = {"method": "tools/call", "params": {"name": changes.get("app_call")}}
        return {"message": dumps(call)} if "app_call" in changes else None
    if run.next == Next.INPUT:
        return _answer(run, changes) if changes.keys() & {"answer", "action"} else None
    if run.next == Next.POLL and run.setup.follow == "manual":
        return None
    if run.next == Next.POLL:
        time.sleep(0.1)
    return {}


def _answer(run, changes):
    answer = changes.get("answer", {})
    fields = [field for _, fields in elicitation.questions(run.held["asked"]) for field in fields]
    typed = {field.name: str(answer[field.key]) for field in fields if answer.get(field.key)}
    return {"reply": changes.get("action", "accept"), **typed}
