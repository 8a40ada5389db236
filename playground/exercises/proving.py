"""Proving an exercise for its author: the solution passes, the starter and near misses do not."""

import json
import select
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from textwrap import indent
from typing import Any

from playground.exercises import jobs
from playground.exercises.blocks import Block, NearMiss
from playground.exercises.judging import Result, judge
from playground.exercises.reports import Fault, Report
from playground.setups.validation import SetupError

# Checks vary, so one may pass or fail by luck.
ROUNDS = 3


class Runner(ExitStack):
    """The browser's runner on this machine's Python, in a process confined like the sandbox."""

    process: "subprocess.Popen[str] | None" = None

    def check(self, block: Block, code: str) -> Result:
        return judge(block, self.run(jobs.check_job(block, code)))

    def run(self, job: dict[str, Any]) -> Report:
        process = self.process or self._start()
        assert process.stdin
        assert process.stdout
        print(json.dumps(job), file=process.stdin, flush=True)
        answered, _, _ = select.select([process.stdout], [], [], job["seconds"])
        if line := answered and process.stdout.readline():
            return Report.model_validate_json(line)
        self.close()
        late = f"The code ran for {job['seconds']} seconds, and was stopped."
        return Report(error=Fault(text="Python stopped." if answered else late))

    def _start(self) -> "subprocess.Popen[str]":
        scratch = self.enter_context(tempfile.TemporaryDirectory())
        command = [sys.executable, "-P", "-m", "runner", scratch]
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = self.enter_context(subprocess.Popen(command, encoding="utf-8", **pipes))
        self.callback(setattr, self, "process", None)
        self.callback(process.kill)
        assert process.stdout
        process.stdout.readline()  # it has loaded the SDK
        self.process = process
        return process


def prove_exercise(block: Block, runner: Runner) -> Iterator[SetupError]:
    """Check the block's own code, and yield what went otherwise than it should."""

    def results(code: str) -> Iterator[Result]:
        return (runner.check(block, code) for _ in range(ROUNDS))

    if failed := next((result for result in results(block.solution) if not result.solved), None):
        yield SetupError(f"The solution fails:\n{indent(failed.text, '    ')}", "solution")
        return
    if any(result.solved for result in results(block.starter)):
        yield SetupError("The starter already passes. Check for what it lacks.", "starter")
    for index, miss in enumerate(block.near_misses):
        if fault := _fault_in_near_miss(block, miss, runner):
            yield SetupError(f"Near miss {index + 1} {fault}", "near_misses", index)


def _fault_in_near_miss(block: Block, miss: NearMiss, runner: Runner) -> str:
    code = block.solution
    for old, new in miss.change.items():
        if old not in code:
            return f"changes `{old}`, which the solution does not have."
        code = code.replace(old, new)
    for _ in range(ROUNDS):
        result = runner.check(block, code)
        said = indent(result.text, "    ")
        if result.solved:
            return "passes. Add a check that tells it from the solution."
        if miss.says not in result.text:
            return f"fails, but without saying “{miss.says}”:\n{said}"
        if result.error and not miss.says:
            return f"stops before any check. Mend it, or name the error in `says`:\n{said}"
    return ""
