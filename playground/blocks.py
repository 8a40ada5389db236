"""Reading and checking the `playground` blocks of a lesson. Needs no database."""

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import yaml

from markup.document import Activity, Playground, Problem
from playground import jsontext
from playground.goals import MAX_STEPS, Step, read_step
from playground.scenarios import SCENARIOS
from playground.setups import Keys, Setup, SetupError, merge, unknown

MAX_LENGTH = 20_000
# What a solution or a near miss can do besides changing the set-up.
MOVES: dict[str, tuple[type, str]] = {
    "answer": (dict, "a mapping"),
    "action": (str, "text"),
    "cancel": (bool, "true or false"),
    "app_call": (str, "text"),
}
ACTIONS = ("accept", "decline", "cancel")


@dataclass(frozen=True)
class Block:
    title: str
    keys: Keys
    setup: Setup
    steps: tuple[Step, ...] = ()
    solutions: tuple[Keys, ...] = ()
    near_misses: tuple[tuple[Keys, ...], ...] = ()  # for each step
    lab: str = ""  # the key under which success is stored


class _Loader(yaml.SafeLoader):
    """YAML that is also JSON: a version is not a date, keys are text, and none is repeated."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            mark = self.peek_event().start_mark
            raise yaml.MarkedYAMLError(problem="aliases are not allowed", problem_mark=mark)
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value in mapping:
                problem = "each key must be plain text, and given once"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            mapping[key.value] = self.construct_object(value, deep=deep)
        return mapping


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


@lru_cache(maxsize=1024)
def read_block(source: str) -> Block:
    """Raises SetupError, or YAMLError if the source is not YAML."""
    keys = load(source)
    title, lab, goal = keys.pop("title", ""), keys.pop("id", None), keys.pop("goal", None)
    if (name := keys.pop("scenario", None)) is not None:
        if str(name) not in SCENARIOS:
            raise SetupError(unknown("scenario", str(name), SCENARIOS), "scenario")
        keys = merge(SCENARIOS[name].keys, keys)
        title = title or SCENARIOS[name].title
    if not isinstance(title, str):
        raise SetupError("`title` must be text.", "title")
    if lab is not None and not re.fullmatch(r"[\w.-]{1,64}", str(lab)):
        raise SetupError("`id` must be at most 64 letters, digits, dots and hyphens.", "id")
    setup = Setup.from_keys(keys)
    if goal is None:
        return Block(title, keys, setup)
    steps, solutions, near_misses = _read_goal(goal, keys)
    conditions = json.dumps([step.when for step in steps], sort_keys=True)
    lab = hashlib.sha256(conditions.encode()).hexdigest()[:16] if lab is None else str(lab)
    return Block(title, keys, setup, steps, solutions, near_misses, lab)


def load(source: str) -> Keys:
    if len(source) > MAX_LENGTH:
        raise SetupError(f"It is longer than {MAX_LENGTH:,} characters.")
    try:
        keys = yaml.load(source, _Loader)
        jsontext.check(keys)
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise SetupError("It holds a value that JSON cannot, or is nested too deeply.") from error
    if not isinstance(keys, dict | None):
        raise SetupError("It must be made of `key: value` lines, such as `call: add`.")
    return keys or {}


def _read_goal(
    goal: Any, keys: Keys
) -> tuple[tuple[Step, ...], tuple[Keys, ...], tuple[tuple[Keys, ...], ...]]:
    listed = goal if isinstance(goal, list) else [goal]
    if not 1 <= len(listed) <= MAX_STEPS:
        raise SetupError(f"A goal has 1 to {MAX_STEPS} steps.", "goal")
    steps, solutions, near_misses = [], [], []
    for index, data in enumerate(listed):
        try:
            steps.append(read_step(data))
            near_misses.append(_read_near_misses(keys, data.get("near_misses", [])))
            solutions.append(_read_try(keys, data.get("solution", {}), "solution"))
        except SetupError as error:
            raise SetupError(str(error), "goal", index, *error.path) from None
        keys = changed(keys, solutions[-1])
    return tuple(steps), tuple(solutions), tuple(near_misses)


def _read_near_misses(keys: Keys, misses: Any) -> tuple[Keys, ...]:
    if not isinstance(misses, list):
        raise SetupError("`near_misses` must be a list of tries.", "near_misses")
    return tuple(_read_try(keys, miss, "near_misses", n) for n, miss in enumerate(misses))


def _read_try(keys: Keys, changes: Any, *path: str | int) -> Keys:
    """Check a solution or a near miss."""
    if not isinstance(changes, dict):
        raise SetupError("A solution or near miss must be a mapping of the keys to change.", *path)
    for move, (kind, wording) in MOVES.items():
        if move in changes and not isinstance(changes[move], kind):
            raise SetupError(f"`{move}` must be {wording}.", *path, move)
    if changes.get("action", "accept") not in ACTIONS:
        raise SetupError(unknown("action", changes["action"], ACTIONS), *path, "action")
    try:
        Setup.from_keys(changed(keys, changes))
    except SetupError as error:
        raise SetupError(str(error), *path, *error.path) from None
    return changes


def changed(keys: Keys, changes: Keys) -> Keys:
    """Return a block's keys after a solution or a near miss."""
    return merge(keys, {key: value for key, value in changes.items() if key not in MOVES})


def line_of(source: str, path: Sequence[str | int]) -> int:
    """Return the line, from 1, of the deepest key on the path that the source has."""
    line, node = 0, yaml.compose(source, _Loader) if path else None
    for part in path:
        if isinstance(node, yaml.SequenceNode) and isinstance(part, int):
            node = node.value[part]
            line = node.start_mark.line + 1
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == part:
                    line, node = key.start_mark.line + 1, value
    return line


def check_block(block: Activity, read: Callable[[str], object] = read_block) -> list[Problem]:
    try:
        read(block.source)
    except SetupError as error:
        line, message = line_of(block.source, error.path), str(error)
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        line, message = mark.line + 1 if mark else 0, f"This is not valid YAML: {problem}."
    else:
        return []
    return [Problem(block.line + line, f"{block.kind.title()} block: {message}")]


def read_sound_block(source: str) -> Block | None:
    try:
        return read_block(source)
    except (SetupError, yaml.YAMLError):
        return None


def lab_of(playground: Playground) -> tuple[str, str] | None:
    block = read_sound_block(playground.source)
    return (block.lab, block.title or block.steps[0].say) if block and block.lab else None
