"""Reading and checking the `playground` blocks of a lesson. Needs no database."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from markup.document import Playground, Problem
from playground.labs.goals import Step, listed_steps, read_step
from playground.setups import fences
from playground.setups.checks import (
    ANY,
    FLAG,
    MAPPING,
    TEXT,
    Keys,
    SetupError,
    Shape,
    check_keys,
    inside,
    unknown,
)
from playground.setups.scenarios import SCENARIOS
from playground.setups.setup import Setup, merge

# What a solution or a near miss can do besides changing the set-up.
MOVES = {"answer": MAPPING, "action": TEXT, "cancel": FLAG, "app_call": TEXT}
ACTIONS = ("accept", "decline", "cancel")


@dataclass(frozen=True)
class Block:
    title: str
    keys: Keys
    setup: Setup
    steps: tuple[Step, ...] = ()
    solutions: Sequence[Keys] = ()
    near_misses: Sequence[Sequence[Keys]] = ()  # for each step
    lab: str = ""  # the key under which success is stored


@lru_cache(maxsize=1024)
def read_block(source: str) -> Block:
    """Raises SetupError."""
    keys = fences.load(source)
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
    block = Block(title, keys, Setup.from_keys(keys))
    if goal is None:
        return block
    block = _with_goal(block, goal)
    conditions = json.dumps([step.when for step in block.steps], sort_keys=True)
    digest = hashlib.sha256(conditions.encode()).hexdigest()[:16]
    return replace(block, lab=digest if lab is None else str(lab))


def _with_goal(block: Block, goal: Any) -> Block:
    steps, solutions, near_misses = [], [], []
    keys = block.keys  # as the last solution left them
    for index, data in enumerate(listed_steps(goal)):
        with inside("goal", index):
            steps.append(read_step(data, solution=ANY, near_misses=Shape(list, "a list of tries")))
            near_misses.append(data.get("near_misses", []))
            for number, miss in enumerate(near_misses[-1]):
                with inside("near_misses", number):
                    _check_try(keys, miss)
            solutions.append(data.get("solution", {}))
            with inside("solution"):
                _check_try(keys, solutions[-1])
        keys = changed(keys, solutions[-1])
    return replace(block, steps=tuple(steps), solutions=solutions, near_misses=near_misses)


def _check_try(keys: Keys, changes: Any) -> None:
    if not isinstance(changes, dict):
        raise SetupError("A solution or near miss must be a mapping of the keys to change.")
    check_keys({key: value for key, value in changes.items() if key in MOVES}, MOVES)
    if changes.get("action", "accept") not in ACTIONS:
        raise SetupError(unknown("action", changes["action"], ACTIONS), "action")
    Setup.from_keys(changed(keys, changes))


def changed(keys: Keys, changes: Keys) -> Keys:
    """Return a block's keys after a solution or a near miss."""
    return merge(keys, {key: value for key, value in changes.items() if key not in MOVES})


def check_block(fence: Playground) -> list[Problem]:
    return fences.problems_in(fence, read_block)


def read_sound_block(source: str) -> Block | None:
    try:
        return read_block(source)
    except SetupError:
        return None


def lab_of(playground: Playground) -> tuple[str, str] | None:
    block = read_sound_block(playground.source)
    return (block.lab, block.title or block.steps[0].say) if block and block.lab else None
