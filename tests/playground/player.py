"""Plays a playground block against the sandbox, with less patience than a learner has."""

from markup.document import Playground
from playground.connection import Caller
from playground.labs import goals
from playground.labs.blocks import changed, read_block
from playground.proving import player
from playground.proving.labs import prove_lab

CALLER = Caller("http://testserver", "127.0.0.1")
PATIENCE = 4
LISTEN_SECONDS = 2.6


def play(source="", **changes):
    """Press "Send" with some keys changed, and follow the run. Sets `steps_met` on it."""
    block = read_block(source)
    run = player.play(CALLER, changed(block.keys, changes), changes, LISTEN_SECONDS, PATIENCE)
    run.steps_met = goals.advance(block.steps, 0, run.exchanges)
    return run


def prove(source):
    """Return the line and the message of each fault in a lab's solutions and near misses."""
    problems = prove_lab(Playground(source, 0), LISTEN_SECONDS)
    return [(problem.line, problem.message) for problem in problems]
