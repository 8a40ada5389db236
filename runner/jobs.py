"""One press of "Run" or "Check"."""

import ast
import asyncio
import inspect
import io
import json
import logging
import os
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import (
    AsyncExitStack,
    ExitStack,
    chdir,
    contextmanager,
    redirect_stderr,
    redirect_stdout,
)
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from runner import testing
from runner.output import Copy, Output
from runner.patching import patched
from runner.tracebacks import Tracebacks
from runner.values import fill, plain_values

if TYPE_CHECKING:
    from runner.network import Exchange, Network

TESTS_FILE = "checks.py"


def run_job(
    job_json: str,
    show: Callable[[str], object],
    new_loop: Callable[[], asyncio.AbstractEventLoop] | None = None,
) -> str:
    """Return the report, as JSON. Output goes to `show`. Nothing is left for the next job."""
    job = json.loads(job_json)
    files = job["files"] | {
        job["file"]: job["code"],
        "vary.py": job["vary"],
        TESTS_FILE: job["tests"],
    }
    with ExitStack() as stack:
        folder = stack.enter_context(_folder_of(files))
        tracebacks = Tracebacks(folder, job["file"])
        output = stack.enter_context(_output_to(show, tracebacks))
        # One loop for everything, so that a server outlives its client's `asyncio.run`.
        loop = stack.enter_context(asyncio.Runner(loop_factory=new_loop))
        stack.enter_context(patched(asyncio, run=lambda main, **options: loop.run(main)))
        network = None
        if job["uses_mcp"]:
            from runner.network import Network

            network = stack.enter_context(Network(job["servers"]).connected())
        report = _Job(job, folder, tracebacks, Copy(output), loop, network).report()
    # The site refuses half a surrogate pair, which Python's text can hold.
    return json.dumps(report, ensure_ascii=False).encode(errors="replace").decode()


@contextmanager
def _folder_of(files: dict[str, str]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name, chdir(name), ExitStack() as stack:
        folder, environment = Path.cwd(), dict(os.environ)
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8", errors="replace")
        stack.enter_context(patched(sys, path=[str(folder), *sys.path], dont_write_bytecode=True))
        main = sys.modules["__main__"]
        try:
            yield folder
        finally:
            tops = {path.partition("/")[0].removesuffix(".py") for path in files}
            for module in [each for each in sys.modules if each.partition(".")[0] in tops]:
                del sys.modules[module]
            sys.modules["__main__"] = main
            os.environ.clear()
            os.environ.update(environment)
            random.seed()


@contextmanager
def _output_to(show: Callable[[str], object], tracebacks: Tracebacks) -> Iterator[Output]:
    output = Output(show)
    handler = logging.StreamHandler(output)
    handler.setFormatter(tracebacks)
    logging.basicConfig(handlers=[handler], level=logging.INFO, force=True)
    for chatty in "mcp", "httpx2":
        logging.getLogger(chatty).setLevel(logging.WARNING)
    with redirect_stdout(output), redirect_stderr(output), patched(sys, stdin=io.StringIO()):
        yield output
    output.flush()


@dataclass
class _Job:
    job: dict[str, Any]
    folder: Path
    tracebacks: Tracebacks
    printed: Copy
    loop: asyncio.Runner
    network: "Network | None"

    def __post_init__(self) -> None:
        self.program: list[Exchange] = []

    def report(self) -> dict[str, Any]:
        report: dict[str, Any] = {"values": {}, "sent": [], "tests": [], "error": None}
        try:
            report["values"] = plain_values(vars(import_module("vary")))
            tests = ast.parse(self.job["tests"], self.folder / TESTS_FILE)
            module = self._load(self.job["as_program"] or testing.need_program(tests))
            for request in self.job["requests"]:
                filled = fill(request, report["values"]) if self.job["checking"] else request
                report["sent"].append(self._send(filled))
            for test in testing.collect(tests, self.folder / TESTS_FILE, vars(module)):
                report["tests"].append(self._test(test))
        except BaseException as error:
            report["error"] = self.tracebacks.describe(error)
        report["program"] = [exchange.record for exchange in self.program]
        return report

    def _load(self, as_program: bool) -> ModuleType:
        """Run the learner's file once: as a program if the job asks for that, or else imported."""
        path = self.folder / self.job["file"]
        module = ModuleType("__main__" if as_program else path.stem)
        module.__file__ = str(path)
        sys.modules[path.stem] = sys.modules[module.__name__] = module
        self.program = self._listen()
        try:
            with redirect_stdout(self.printed), patched(sys, argv=[path.name]):
                exec(compile(path.read_bytes(), path, "exec"), vars(module))
        except SystemExit as stop:
            if stop.code:
                raise
        return module

    def _listen(self) -> "list[Exchange]":
        """Return a list that will hold the exchanges from now until the next call."""
        return self.network.listen() if self.network else []

    def _send(self, request: dict[str, Any]) -> list[dict[str, Any]]:
        from runner.client import send

        assert self.network
        exchanges = self._listen()
        self.loop.run(self.network.start_all())
        self.loop.run(send(self.job["address"], request, exchanges))
        return [exchange.record for exchange in exchanges]

    def _test(self, test: testing.Test) -> dict[str, Any]:
        wanted = inspect.signature(test).parameters
        exchanges = self._listen()
        offered = {"output": self.printed.text, "program": self.program, "wire": exchanges}
        given = {name: value for name, value in offered.items() if name in wanted}
        failure = None
        try:
            if inspect.iscoroutinefunction(test):
                self.loop.run(self._await_test(test, given, with_client="client" in wanted))
            else:
                test(**given)
        except BaseException as error:
            failure = testing.failure_of(error, self.tracebacks)
        records = [exchange.record for exchange in exchanges] if failure else []
        return {"title": testing.title_of(test), "failure": failure, "exchanges": records}

    async def _await_test(
        self, test: testing.Test, given: dict[str, Any], with_client: bool
    ) -> None:
        async with AsyncExitStack() as stack:
            if with_client:
                from mcp import Client

                assert self.network
                await self.network.start_all()
                given["client"] = await stack.enter_async_context(Client(self.job["address"]))
            await test(**given)
