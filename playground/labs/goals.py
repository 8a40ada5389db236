"""A lab's goal: steps of conditions on recorded exchanges, and how far exchanges meet them."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field, field_validator

from playground.exchanges import Exchange, Headers, Outcome, combined, decode_token
from playground.jsontext import children, dig, dumps
from playground.protocol import trace_in
from playground.setups.validation import Checked, Keys, SetupError, unknown
from playground.verdicts.answers import has_failed, task_in

MAX_STEPS = 20
FAILED = "The try failed, and this step does not ask for that failure."


def _lowered(headers: Headers) -> dict[str, str]:
    return {name.lower(): value for name, value in combined(headers).items()}


def _claims(exchange: Exchange) -> Any:
    # Anywhere else a token is not checked, so a made-up one would do.
    token = exchange.bearer_token if exchange.sent.is_protected else ""
    return dig(decode_token(token), "claims")


STARTS: dict[str, Callable[[Exchange], Any]] = {
    "method": lambda exchange: exchange.method or None,
    "name": lambda exchange: exchange.name or None,
    "status": lambda exchange: exchange.status,
    "url": lambda exchange: exchange.sent.target,
    "request": lambda exchange: exchange.request,
    "response": lambda exchange: exchange.response,
    "events": lambda exchange: exchange.events,
    "headers": lambda exchange: _lowered(exchange.sent.headers),
    "response_headers": lambda exchange: _lowered(exchange.response_headers),
    "client": lambda exchange: exchange.declared,
    "server": lambda exchange: exchange.advertised,
    "capabilities": lambda exchange: exchange.capabilities,
    "token": _claims,
    "task": lambda exchange: task_in(exchange) or None,
    "trace": lambda exchange: trace_in(exchange.request),
    "verdict": lambda exchange: exchange.verdict and exchange.verdict.kind.value,
}
_PLAIN_STARTS = ("method", "name", "status", "url", "verdict")
_ANSWER_STARTS = ("response", "response_headers", "events", "task")
_ERROR_KEYS = {"error", "error_description", "www-authenticate"}


def _equal(value: Any, other: Any) -> bool:
    return value == other and isinstance(value, bool) == isinstance(other, bool)


def _one_of(value: Any, options: list[Any]) -> bool:
    return any(_equal(value, option) for option in options)


def _contains(value: Any, item: Any) -> bool:
    if isinstance(value, list):
        return _one_of(item, value)
    return isinstance(value, str | dict) and str(item) in value


def _mentions(value: Any, words: str) -> bool:
    return isinstance(value, str) and words.casefold() in value.casefold()


def _starts_with(value: Any, start: str) -> bool:
    return isinstance(value, str) and value.startswith(start)


def _at_least(value: Any, least: float) -> bool:
    size = len(value) if isinstance(value, list) else value
    return isinstance(size, int | float) and size >= least


class Test(NamedTuple):
    operand: Any  # its type
    verb: str
    passes: Callable[[Any, Any], bool]


# The tests of one value. `exists` and `not` are about all the values that a path leads to.
TESTS = {
    "": Test(object, "be", _equal),
    "contains": Test(object, "contain", _contains),
    "mentions": Test(str, "mention", _mentions),
    "starts_with": Test(str, "start with", _starts_with),
    "one_of": Test(list, "be one of", _one_of),
    "at_least": Test(int | float, "be at least", _at_least),
}
_OPERANDS = {name: TESTS[name].operand for name in TESTS if name} | {"exists": bool, "not": object}


class Step(Checked):
    say: str = Field(description="a sentence that tells the learner what to do")
    when: Keys = Field(description="conditions such as `status: 400`")
    hint: str = ""
    may_fail: bool = False

    @field_validator("when")
    @classmethod
    def _check_conditions(cls, when: Keys) -> Keys:
        for path, expected in when.items():
            if fault := _fault_in_path(path) or _fault_in_test(path, expected):
                raise SetupError(fault, path)
        return when


def listed_steps(goal: Any) -> list[Any]:
    """One step stands for a list of one."""
    listed = goal if isinstance(goal, list) else [goal]
    if not 1 <= len(listed) <= MAX_STEPS:
        raise SetupError(f"A goal has 1 to {MAX_STEPS} steps.")
    return listed


def _lab_id(given: object) -> str:
    if not re.fullmatch(r"[\w.-]{1,64}", str(given)):
        raise SetupError("`id` must be at most 64 letters, digits, dots and hyphens.")
    return str(given)


LabId = Annotated[str, BeforeValidator(_lab_id)]


def _fault_in_path(path: str) -> str:
    start, dot, _ = path.partition(".")
    if start not in STARTS:
        return unknown("start of a condition", start, STARTS)
    return f"`{start}` has nothing inside it." if dot and start in _PLAIN_STARTS else ""


def _fault_in_test(path: str, expected: Any) -> str:
    test, operand = _split(expected)
    if test and not isinstance(operand, _OPERANDS[test]):
        return f"`{test}` cannot take {dumps(operand)}."
    if test == "not":
        return _fault_in_test(path, operand)
    if not test and isinstance(expected, dict) and expected.keys() & _OPERANDS.keys():
        return "A condition takes one test."
    values = {"": [operand], "one_of": operand}.get(test, [])
    for value in values:
        if path == "verdict" and value not in list(Outcome):
            return unknown("verdict", str(value), Outcome)
        if path in _PLAIN_STARTS and not isinstance(value, int if path == "status" else str):
            return f"`{path}` can never be {dumps(value)}."
    return ""


def _split(expected: Any) -> tuple[str, Any]:
    """Return a test's name and operand. Equality has no name."""
    if isinstance(expected, dict) and len(expected) == 1 and expected.keys() <= _OPERANDS.keys():
        return next(iter(expected.items()))
    return "", expected


def _walk(value: Any, path: str) -> Iterator[Any]:
    """Yield what a path leads to. Keys may hold dots, so each key is tried against the path."""
    if not path:
        yield value
        return
    first, _, rest = path.partition(".")
    if first == "*":
        for child in children(value):
            yield from _walk(child, rest)
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            if f"{path}.".startswith(f"{key}."):
                yield from _walk(child, path[len(str(key)) + 1 :])


def find(exchange: Exchange, path: str) -> list[Any]:
    start, _, rest = path.partition(".")
    value = STARTS[start](exchange)
    if value is None:
        return []
    return list(_walk(value, rest.lower() if start.endswith("headers") else rest))


def holds(found: list[Any], expected: Any) -> bool:
    test, operand = _split(expected)
    if test == "exists":
        return bool(found) == operand
    if test == "not":
        return not holds(found, operand)
    return any(TESTS[test].passes(value, operand) for value in found)


def _unmet(step: Step, exchange: Exchange) -> list[str]:
    return [path for path, test in step.when.items() if not holds(find(exchange, path), test)]


def _asks_for_failure(exchange: Exchange, path: str, expected: Any) -> bool:
    """Say whether a condition that holds does so because the exchange failed."""
    start, *keys = path.lower().split(".")
    if start == "status":
        is_named = _split(expected)[0] == "one_of" or not holds([200], expected)
        return (exchange.status or 0) >= 400 and is_named
    if holds([], expected):
        return False
    if start not in _ANSWER_STARTS:
        return start == "verdict"
    found = find(exchange, path)
    if "iserror" in keys:
        return not holds([False], expected) and holds(found, True)
    if "status" in keys:
        return holds(found, "failed") and holds(["failed"], expected)
    return not _ERROR_KEYS.isdisjoint(keys)


def meets(step: Step, exchange: Exchange) -> bool:
    """An exchange that failed meets only a step that asks for that failure."""
    if _unmet(step, exchange):
        return False
    if step.may_fail or not has_failed(exchange):
        return True
    return any(_asks_for_failure(exchange, path, test) for path, test in step.when.items())


def advance(steps: Sequence[Step], met: int, exchanges: Sequence[Exchange]) -> int:
    """Return how many steps are met once these exchanges follow the `met` earlier ones."""
    for exchange in exchanges:
        if met < len(steps) and meets(steps[met], exchange):
            met += 1
    return met


def shortfall(step: Step, exchanges: Sequence[Exchange]) -> list[str]:
    """Say which conditions are unmet in the exchange that came closest."""

    def distance(exchange: Exchange) -> tuple[bool, int, bool]:
        unmet = _unmet(step, exchange)
        # The discovery before a call is not what the learner was trying.
        aside = exchange.verdict is None and ("method" not in step.when or "method" in unmet)
        return aside, len(unmet), exchange.verdict is None

    closest = min(reversed(exchanges), key=distance)
    if not _unmet(step, closest) and not meets(step, closest):
        return [FAILED]
    return [
        f"`{path}` should {_wording(step.when[path])}, but {_seen(find(closest, path))}."
        for path in _unmet(step, closest)
    ]


def _wording(expected: Any) -> str:
    test, operand = _split(expected)
    if test == "not":
        return f"not {_wording(operand)}".removeprefix("not not ")
    if test == "exists":
        return "be there" if operand else "be absent"
    return f"{TESTS[test].verb} `{dumps(operand)}`"


def _seen(found: list[Any]) -> str:
    if not found:
        return "it was absent"
    text = ", ".join(dumps(value) for value in found)
    return f"it was `{text if len(text) <= 100 else text[:100] + '…'}`"
