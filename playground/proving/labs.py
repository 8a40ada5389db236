"""Proving a lab against the sandbox: each solution meets its step, and no near miss does."""

import secrets
from collections.abc import Callable, Iterator
from functools import partial

from markup.document import Playground, Problem
from playground.client.recorder import LISTEN_SECONDS
from playground.connection import Caller
from playground.exchanges import Exchange, Outcome
from playground.labs import goals
from playground.labs.blocks import Block, changed, read_block
from playground.proving import player
from playground.setups.checks import Keys, SetupError
from playground.setups.fences import line_of


def prove_lab(fence: Playground, listen_seconds: float = LISTEN_SECONDS) -> list[Problem]:
    """Play a sound block's solutions and near misses, and return what went otherwise."""
    # Each lab is another visitor, so that a long course stays within the sandbox's limits.
    caller = Caller("http://localhost", address=secrets.token_hex(4))
    faults = _faults(read_block(fence.source), partial(_play, caller, listen_seconds))
    return [Problem(line_of(fence, fault), str(fault)) for fault in faults]


def _faults(block: Block, play: Callable[[Keys, Keys], list[Exchange]]) -> Iterator[SetupError]:
    keys, met = block.keys, 0  # as the last solution left them
    for index, solution in enumerate(block.solutions):
        for number, miss in enumerate(block.near_misses[index]):
            name = f"Near miss {number + 1} of step {index + 1}"
            place = "goal", index, "near_misses", number
            try:
                if goals.advance(block.steps, index, play(keys, miss)) > index:
                    advice = "Add a condition that tells it from a right try."
                    yield SetupError(f"{name} meets the step. {advice}", *place)
            except SetupError as error:
                yield SetupError(f"{name} could not be tried. {error}", *place)
        if not solution and met > index:
            continue
        name = f"The solution of step {index + 1}"
        if not solution:
            name = f"Step {index + 1} has no solution, and"
        try:
            exchanges = play(keys, solution)
            met = goals.advance(block.steps, index, exchanges)
            if met == index:
                unmet = " ".join(goals.shortfall(block.steps[index], exchanges))
                yield SetupError(f"{name} falls short. {unmet}", "goal", index, "solution")
        except SetupError as error:
            yield SetupError(f"{name} could not be tried. {error}", "goal", index, "solution")
        keys = changed(keys, solution)


def _play(caller: Caller, listen_seconds: float, keys: Keys, changes: Keys) -> list[Exchange]:
    run = player.play(caller, changed(keys, changes), changes, listen_seconds)
    if run.verdict and run.verdict.kind == Outcome.NO_REPLY:
        # Or a sandbox that is down would pass every near miss.
        raise SetupError(run.verdict.sentence)
    return run.exchanges
