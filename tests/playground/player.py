"""Plays a playground block against the sandbox, with less patience than a learner has."""

from markup.document import Playground
from playground.connection import Caller
from playground.labs import goals, proving
from playground.labs.blocks import read_block
from playground.setups.fences import line_of

CALLER = Caller("http://testserver", "127.0.0.1")
PATIENCE = 4
LISTEN_SECONDS = 2.6


def play(source="", **changes):
    """Press "Send" with some keys changed, and follow the run. Sets `steps_met` on it."""
    block = read_block(source)
    run = proving.play(CALLER, block.try_at(0, changes), LISTEN_SECONDS, PATIENCE)
    run.steps_met = goals.advance(block.goal, 0, run.exchanges)
    return run


def prove(source):
    """Return the line and the message of each fault in a lab's solutions and near misses."""
    faults = proving.prove_lab(read_block(source), LISTEN_SECONDS)
    return [(line_of(Playground(source, 0), fault), str(fault)) for fault in faults]
