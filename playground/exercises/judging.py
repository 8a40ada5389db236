"""Holding a report against an exercise's goal and tests."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from playground.exchanges import Exchange
from playground.exercises.blocks import Block, Stage
from playground.exercises.reports import Fault, Report, Traffic, traffic_of
from playground.labs import goals
from playground.labs.goals import Step
from playground.setups.validation import SetupError
from playground.verdicts.answers import has_failed
from runner.values import fill


@dataclass(frozen=True)
class Check:
    """A step of the goal, or a test."""

    title: str
    passed: bool
    reasons: list[str] = field(default_factory=list)  # sentences, with code in backticks
    fault: Fault | None = None
    hint: str = ""
    traffic: Traffic | None = None


@dataclass(frozen=True)
class Result:
    error: Fault | None
    checks: list[Check]
    solved: bool

    @property
    def passed(self) -> int:
        return sum(check.passed for check in self.checks)

    @property
    def text(self) -> str:
        """All that the learner is told about what failed."""
        lines = [self.error.text] if self.error else []
        for check in self.checks:
            if not check.passed:
                fault = check.fault.text if check.fault else ""
                lines += [check.title, *check.reasons, fault, check.hint]
        return "\n".join(filter(None, lines))


def judge(block: Block, report: Report) -> Result:
    if report.error:
        return Result(report.error, [], solved=False)
    checks: list[Check] = []
    sent = iter(report.sent)
    for stage in block.stages:
        records = next(sent, []) if stage.request else report.program
        checks += _judge_stage(stage, traffic_of(records), report.values)
    for test in report.tests:
        traffic = traffic_of(test.exchanges)
        checks.append(Check(test.title, not test.failure, fault=test.failure, traffic=traffic))
    ran_tests = bool(report.tests) or not block.tests
    return Result(None, checks, solved=ran_tests and all(check.passed for check in checks))


def _judge_stage(
    stage: Stage, traffic: Traffic | None, values: dict[str, object]
) -> Iterator[Check]:
    try:
        written = [step.model_dump(exclude={"send"}) for step in stage.steps]
        steps = [Step.from_keys(fill(keys, values)) for keys in written]
    except SetupError as error:
        yield Check(stage.steps[0].say, False, [f"The exercise's `vary` has a mistake. {error}"])
        return
    exchanges = _judged(stage, traffic)
    met = goals.advance(steps, 0, exchanges)
    for index, step in enumerate(steps):
        # The diagram goes with the step that fell short, or else with the last.
        shown = traffic if index == min(met, len(steps) - 1) else None
        if index < met:
            yield Check(step.say, True, traffic=shown)
        elif index == met:
            reasons = _reasons(steps[: met + 1], exchanges)
            yield Check(step.say, False, reasons, hint=step.hint, traffic=shown)
        else:
            yield Check(step.say, False, ["This comes after the step above."])


def _judged(stage: Stage, traffic: Traffic | None) -> list[Exchange]:
    """A request's steps are not met by what the client sent to prepare for it."""
    if traffic is None:
        return []
    if stage.request is None:
        return traffic.exchanges
    asked = [each for each in traffic.exchanges if each.method == stage.request.method]
    return asked or traffic.decisive


def _reasons(steps: list[Step], exchanges: list[Exchange]) -> list[str]:
    """Say why the last of the steps is not met by what follows the earlier ones."""
    rest = iter(exchanges)
    for step in steps[:-1]:
        next(exchange for exchange in rest if goals.meets(step, exchange))
    if later := list(rest):
        last = later[-1]
        said = [last.verdict.sentence] if last.verdict and has_failed(last) else []
        return [*goals.shortfall(steps[-1], later), *said]
    return ["No further request was sent." if exchanges else "No request was sent."]
