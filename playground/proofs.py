"""Proving a lab against the sandbox: each solution meets its step, and no near miss does."""

import secrets
from collections.abc import Iterator

from markup.document import Playground, Problem
from playground import goals, player
from playground.blocks import Block, changed, line_of, read_block
from playground.client.recorder import LISTEN_SECONDS
from playground.client.runs import Run
from playground.connection import Caller
from playground.exchanges import Outcome
from playground.setups import Keys, SetupError

ORIGIN = "http://localhost"


def prove_lab(fence: Playground, listen_seconds: float = LISTEN_SECONDS) -> list[Problem]:
    """Play a sound block's solutions and near misses, and return what went otherwise."""
    # Each lab is another visitor, so that a long course stays within the sandbox's limits.
    caller = Caller(ORIGIN, address=secrets.token_hex(4))
    proof = _Proof(read_block(fence.source), caller, listen_seconds)
    return [
        Problem(fence.line + line_of(fence.source, fault.path), str(fault))
        for fault in proof.faults()
    ]


class _Proof:
    def __init__(self, block: Block, caller: Caller, listen_seconds: float) -> None:
        self.block = block
        self.caller = caller
        self.listen_seconds = listen_seconds
        self.keys = block.keys  # as the last solution left them
        self.met = 0

    def faults(self) -> Iterator[SetupError]:
        for index, solution in enumerate(self.block.solutions):
            for number, miss in enumerate(self.block.near_misses[index]):
                if fault := self._fault_in_near_miss(index, miss):
                    message = f"Near miss {number + 1} of step {index + 1} {fault}"
                    yield SetupError(message, "goal", index, "near_misses", number)
            if not solution and self.met > index:
                continue
            if fault := self._fault_in_solution(index, solution):
                subject = "The solution of step {}" if solution else "Step {} has no solution, and"
                message = f"{subject.format(index + 1)} {fault}"
                yield SetupError(message, "goal", index, "solution")
            self.keys = changed(self.keys, solution)

    def _fault_in_near_miss(self, index: int, miss: Keys) -> str:
        try:
            run = self._play(miss)
        except SetupError as error:
            return f"could not be tried. {error}"
        if goals.advance(self.block.steps, index, run.exchanges) > index:
            return "meets the step. Add a condition that tells it from a right try."
        return ""

    def _fault_in_solution(self, index: int, solution: Keys) -> str:
        try:
            run = self._play(solution)
        except SetupError as error:
            return f"could not be tried. {error}"
        self.met = goals.advance(self.block.steps, index, run.exchanges)
        if self.met > index:
            return ""
        unmet = " ".join(goals.shortfall(self.block.steps[index], run.exchanges))
        return f"falls short. {unmet}"

    def _play(self, changes: Keys) -> Run:
        run = player.play(self.caller, changed(self.keys, changes), changes, self.listen_seconds)
        if run.verdict and run.verdict.kind == Outcome.NO_REPLY:
            # Or a sandbox that is down would pass every near miss.
            raise SetupError(run.verdict.sentence)
        return run
