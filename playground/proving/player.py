"""Pressing "Send" and following the run without a browser, as a learner would."""

import time

from playground.client import conversation, elicitation
from playground.client.recorder import LISTEN_SECONDS
from playground.client.runs import Next, Run
from playground.connection import Caller
from playground.jsontext import dumps
from playground.setups import forms
from playground.setups.checks import Keys
from playground.setups.setup import Setup

PATIENCE_SECONDS = 70  # the sandbox's longest task takes 60
POLL_SECONDS = 0.1


def play(
    caller: Caller,
    keys: Keys,
    moves: Keys,
    listen_seconds: float = LISTEN_SECONDS,
    patience: float = PATIENCE_SECONDS,
) -> Run:
    """Send a set-up, and go on until the run ends or waits for a move that is not among `moves`.

    Raises SetupError if the form cannot hold the set-up.
    """
    setup = forms.through_the_form(Setup.from_keys(keys))
    run = Run(caller, setup, listen_seconds=listen_seconds)
    conversation.start(run)
    deadline = time.monotonic() + patience
    while run.next and not run.reply and time.monotonic() < deadline:
        form = _next_form(run, moves)
        if form is None:
            break
        list(conversation.resume(run, form))
    return run


def _next_form(run: Run, moves: Keys) -> dict[str, str] | None:
    if moves.get("cancel") and "task" in run.held:
        return {"cancel": "on"}
    if run.next == Next.APP:
        call = {"method": "tools/call", "params": {"name": moves.get("app_call")}}
        return {"message": dumps(call)} if "app_call" in moves else None
    if run.next == Next.INPUT:
        return _filled_in(run, moves) if "answer" in moves or "action" in moves else None
    if run.next == Next.POLL:
        if run.setup.follow == "manual":
            return None
        time.sleep(POLL_SECONDS)
    return {}


def _filled_in(run: Run, moves: Keys) -> dict[str, str]:
    form = {"reply": moves.get("action", "accept")}
    for _, fields in elicitation.questions(run.held["asked"]):
        for field in fields:
            value = moves.get("answer", {}).get(field.key, field.schema.get("default"))
            # A browser sends nothing for a box that is not ticked.
            if value is not None and value is not False:
                form[field.name] = str(value)
    return form
